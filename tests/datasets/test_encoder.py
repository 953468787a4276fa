import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from cdp.local.opening import ModelUnavailable
from datasets.encoder import encode

pytestmark = pytest.mark.slow

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_paraphrases_are_closer_than_unrelated_texts():
    vectors = encode(MODEL, ["I halved it", "I divided it by two", "The bus was late", ""])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_no_texts_give_no_rows():
    assert len(encode(MODEL, [])) == 0


def test_threads_each_get_their_own_answer():
    batches = [[f"{number} rides"] * number for number in range(1, 9)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda texts: encode(MODEL, texts), batches))
    for texts, vectors in zip(batches, results, strict=True):
        np.testing.assert_allclose(vectors, encode(MODEL, texts), atol=1e-6)


def test_a_missing_model_is_named_in_the_error(tmp_path):
    with pytest.raises(ModelUnavailable, match=r"absent.*could not be downloaded"):
        encode(str(tmp_path / "absent"), ["text"])


def test_a_cached_model_loads_silently_without_asking_the_hub():
    encode(MODEL, ["cache it"])
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        result = subprocess.run(
            [sys.executable, "-c", f"from datasets.encoder import encode; encode({MODEL!r}, ['text'])"],
            env={**environment, "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"},
            capture_output=True,
            text=True,
        )
        hub.shutdown()
    assert (result.returncode, result.stdout, result.stderr, requests) == (0, "", "", [])
