"""Opening the models that are on this computer."""

import threading
from concurrent.futures import ThreadPoolExecutor

from cdp.local import opening


def test_two_models_are_never_loaded_at_once(monkeypatch):
    monkeypatch.setattr(opening, "_opened", {})
    monkeypatch.setattr(opening, "_quieten_libraries", lambda: None)
    both_loading = threading.Barrier(2, timeout=0.2)

    def meets_the_other(source, *, local_files_only):
        try:
            both_loading.wait()
        except threading.BrokenBarrierError:
            return False
        return True

    with ThreadPoolExecutor(2) as threads:
        met = threads.map(opening.open_downloaded, ["one", "another"], [meets_the_other] * 2)
        assert list(met) == [False, False]
