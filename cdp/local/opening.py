"""Opening the models that run on this computer, and fetching each in the background on first use."""

import gc
import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cdp import disk
from cdp.llm.types import ProviderError
from cdp.local.downloading import download
from cdp.local.processor import standing_aside

logger = logging.getLogger(__name__)
T = TypeVar("T")

# Read when the hub's client is imported. With telemetry on, it makes a request even for a cached model.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# Read when torch starts. Threads that spin for long make writing ten times slower on a busy processor,
# and threads that sleep at once make it a third slower on an idle one.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("GOMP_SPINCOUNT", "20000")
# Read by torch on Linux. Without huge pages, a fifth of the local model's time can go on fresh memory.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# After a failed download, everyone gets the same answer at once for this long.
RETRY_SECONDS = 30


class Pin(NamedTuple):
    revision: str
    files: tuple[str, ...]
    # In bytes, for a model whose download is stated beforehand.
    size: int = 0


_COMMON_FILES = ("config.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json")
# Stored embeddings and scorers know a model by its name alone, so a new revision must give the same numbers.
PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        (
            *_COMMON_FILES,
            "1_Pooling/config.json",
            "config_sentence_transformers.json",
            "modules.json",
            "sentence_bert_config.json",
            "vocab.txt",
            "model.safetensors",
        ),
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Pin(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        (*_COMMON_FILES, "generation_config.json", "merges.txt", "vocab.json", "model.safetensors"),
        272_437_573,
    ),
    "HuggingFaceTB/SmolLM3-3B": Pin(
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        (
            *_COMMON_FILES,
            "chat_template.jinja",
            "generation_config.json",
            "model.safetensors.index.json",
            "model-00001-of-00002.safetensors",
            "model-00002-of-00002.safetensors",
        ),
        6_167_529_071,
    ),
}


class ModelUnavailable(ProviderError):
    """The model is not on this computer, and has not been fetched."""


class _Fetch(threading.Thread):
    """One try at downloading a model, shared by everyone who needs it."""

    def __init__(self, model_name: str, load: Callable[..., Any]) -> None:
        super().__init__(daemon=True)
        self.model_name = model_name
        self.load = load
        self.failure: Exception | None = None
        self.retry_at = float("inf")

    def run(self) -> None:
        try:
            _fetch(self.model_name, self.load)
        except Exception as error:  # The hub, its HTTP client and the weight readers share no base class.
            self.failure = error
            logger.warning("%s (%s)", _unavailable(self.model_name, error), type(error).__name__)
        self.retry_at = time.monotonic() + RETRY_SECONDS


_opened: dict[tuple[str, Callable[..., Any]], Any] = {}
_fetches: dict[str, _Fetch] = {}
# One for each model. None is held during a download.
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
# Two loads must not overlap. transformers switches off weight tying for the whole process during each,
# which leaves the other model without its last layer.
_loading = threading.Lock()


def load_cached_first(model_name: str, load: Callable[..., T], *, wait: bool = True) -> T:
    """What `load(name_or_folder, local_files_only=...)` gives, made once. Raises ModelUnavailable.

    A model that is not on this computer is downloaded. Without `wait`, the call raises while that goes on.
    """
    if (model_name, load) in _opened:
        return _opened[model_name, load]

    with standing_aside():
        with suppress(ModelUnavailable):
            return _open(model_name, load)

        fetch = _shared_fetch(model_name, load)
        if wait:
            fetch.join()
        if fetch.is_alive():
            raise ModelUnavailable(f"The text model “{model_name}” is still being downloaded.")
        if fetch.failure:
            raise _unavailable(model_name, fetch.failure) from fetch.failure
        return _open(model_name, load)


def open_downloaded(model_name: str, load: Callable[..., T]) -> T:
    """The same for a model that is too big to fetch unasked. Raises ModelUnavailable if it is not here."""
    if (model_name, load) in _opened:
        return _opened[model_name, load]
    with standing_aside():
        return _open(model_name, load)


def is_open(model_name: str) -> bool:
    return any(name == model_name for name, _ in list(_opened))


def close(model_name: str) -> None:
    """Frees the model's memory, once the work that is using it has ended."""
    for name, load in list(_opened):
        if name == model_name:
            del _opened[name, load]
    gc.collect()


def _open(model_name: str, load: Callable[..., T]) -> T:
    """Opens the model without asking the hub, which would look for a newer one and stall when offline."""
    with _locks[model_name]:
        if (model_name, load) not in _opened:
            try:
                source = source_of(model_name)
                with _loading:
                    _quieten_libraries()
                    _opened[model_name, load] = load(source, local_files_only=True)
            except Exception as error:
                raise _unavailable(model_name, error) from error
        return _opened[model_name, load]


def source_of(model_name: str) -> str:
    """What to open. Raises if files are missing, since a tokeniser opens without its vocabulary."""
    if model_name not in PINS:
        return model_name

    pin = PINS[model_name]
    revisions = [pin.revision]
    # A copy that is already here is kept, whatever its revision: the stored embeddings came from it.
    with suppress(OSError):
        revisions.append((cache_of(model_name) / "refs" / "main").read_text().strip())
    for revision in revisions:
        folder = cache_of(model_name) / "snapshots" / revision
        if all((folder / name).exists() for name in pin.files):
            return str(folder)
    raise FileNotFoundError(model_name)


def _shared_fetch(model_name: str, load: Callable[..., Any]) -> _Fetch:
    with _locks[model_name]:
        if model_name not in _fetches or _fetches[model_name].retry_at <= time.monotonic():
            _fetches[model_name] = _Fetch(model_name, load)
            _fetches[model_name].start()
        return _fetches[model_name]


def _fetch(model_name: str, load: Callable[..., Any]) -> None:
    from huggingface_hub import constants, get_session, hf_hub_url, snapshot_download

    if pin := PINS.get(model_name):
        download(model_name, pin.revision, pin.files, cache_of(model_name) / "snapshots" / pin.revision)
        return
    if Path(model_name).exists():
        return

    _quieten_libraries()
    # The hub's client is slow to give up, so try the hub first.
    answer = get_session().head(hf_hub_url(model_name, "config.json"), timeout=constants.HF_HUB_ETAG_TIMEOUT)
    # It gives these two for a short name, which the loader may yet complete.
    if answer.status_code not in (401, 404):
        if answer.is_error:
            raise ConnectionError("The hub is blocked")
        # The weights come last, so that a model that was cut off fails to open.
        snapshot_download(model_name, allow_patterns=["*.json", "*.txt", "*.model", "*.jinja"])

    # Only the loader knows which of a model's weights it needs.
    load(model_name, local_files_only=False)


def cache_of(model_name: str) -> Path:
    from huggingface_hub import constants

    # sentence-transformers has a variable of its own for where it keeps models.
    own = os.environ.get("SENTENCE_TRANSFORMERS_HOME") if model_name.startswith("sentence-") else None
    return Path(own or constants.HF_HUB_CACHE) / f"models--{model_name.replace('/', '--')}"


def _quieten_libraries() -> None:
    import huggingface_hub.utils
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    huggingface_hub.utils.logging.set_verbosity_error()


def _unavailable(model_name: str, error: Exception) -> ModelUnavailable:
    trouble = disk.trouble_behind(error)
    advice = trouble.advice if trouble else "Check its name and the internet connection."
    return ModelUnavailable(
        f"The text model “{model_name}” could not be downloaded or opened. {advice} "
        "Try again in a minute; what has arrived is kept."
    )
