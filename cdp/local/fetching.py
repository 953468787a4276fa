"""Fetching the local model. It is large, so this happens only when somebody asks, and shows its progress."""

import json
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from time import monotonic

import httpx2

from cdp import disk
from cdp.local.downloading import download
from cdp.local.needs import require_disk, require_memory, require_supported
from cdp.local.opening import PINS, ModelUnavailable, Pin, cache_of, source_of
from cdp.local.tasks import open_network
from cdp.refusal import Refusal

# Never code, and never a second copy of the weights in another format.
WANTED_FILES = ("*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors")
REPORT_SECONDS = 0.5


class DownloadCutOff(Refusal):
    """Another try may get further."""

    def __init__(self) -> None:
        message = "The download has stopped. Check the internet connection; what has arrived is kept."
        super().__init__(message, "cut_off")


class CannotOpen(Refusal):
    def __init__(self, source: str, error: BaseException | None) -> None:
        super().__init__(
            f"{source} could not be opened ({type(error).__name__}). CDP_LOCAL_MODEL must name "
            "a chat model of the Llama family, in safetensors files.",
            "cannot_open",
        )


def folder_of(source: str) -> Path | None:
    """Where the model is, if all of it is on this computer."""
    with suppress(OSError, ValueError, KeyError):
        if source in PINS:
            return Path(source_of(source))
        if Path(source).is_dir():
            return Path(source)
        revision = (cache_of(source) / "refs" / "main").read_text().strip()
        folder = cache_of(source) / "snapshots" / revision
        if all((folder / name).exists() for name in ("tokenizer_config.json", *_weights_in(folder))):
            return folder
    return None


def known_size(source: str) -> int | None:
    """The model's size in bytes, if that can be told without asking the hub."""
    if source in PINS:
        return PINS[source].size
    folder = folder_of(source)
    return sum(file.stat().st_size for file in folder.glob("model*.safetensors")) if folder else None


def fetch(source: str, report: Callable[[int, int], None]) -> None:
    """Downloads whatever is missing, if this computer has the disk and the memory. Raises Refusal.

    `report` is often given the bytes that are here and the bytes in all. It may raise, to stop the download.
    """
    if folder_of(source):
        return
    try:
        _download(source, PINS.get(source) or _latest_on_hub(source), report)
    except (OSError, httpx2.HTTPError) as error:
        raise _refusal_for(error, source) from error


def open_fetched(source: str) -> None:
    """Opens the model, if this computer has the memory, so that nobody need wait for that. Raises Refusal."""
    folder = folder_of(source)
    if not folder:
        raise Refusal(f"The files of {source} are not on this computer.", "no_files")
    require_supported(folder)
    require_memory(known_size(source) or 0)
    try:
        open_network()
    except ModelUnavailable as error:
        raise CannotOpen(source, error.__cause__) from error


def _download(source: str, pin: Pin, report: Callable[[int, int], None]) -> None:
    folder = cache_of(source) / "snapshots" / pin.revision
    require_memory(pin.size)
    require_disk(folder, pin.size - _bytes_in(folder, pin))

    reported_at = float("-inf")

    def report_if_due() -> None:
        nonlocal reported_at
        if monotonic() - reported_at >= REPORT_SECONDS:
            report(_bytes_in(folder, pin), pin.size)
            reported_at = monotonic()

    report_if_due()
    try:
        # This small file may spare gigabytes.
        download(source, pin.revision, ("config.json",), folder)
        require_supported(folder)
        download(source, pin.revision, pin.files, folder, report_if_due)
    finally:
        report(_bytes_in(folder, pin), pin.size)

    if source not in PINS:
        # By this, transformers finds a model from its name.
        (cache_of(source) / "refs").mkdir(exist_ok=True)
        (cache_of(source) / "refs" / "main").write_text(pin.revision)


def _latest_on_hub(source: str) -> Pin:
    from huggingface_hub import constants, model_info
    from huggingface_hub.errors import HFValidationError

    try:
        listed = model_info(source, files_metadata=True, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except HFValidationError:
        raise _unknown(source) from None

    sizes = {
        file.rfilename: file.size or 0
        for file in listed.siblings or []
        if "/" not in file.rfilename and any(fnmatch(file.rfilename, wanted) for wanted in WANTED_FILES)
    }
    has_weights = any(name.endswith(".safetensors") for name in sizes)
    if not listed.sha or not has_weights or "config.json" not in sizes:
        raise Refusal(
            f"{source} lacks safetensors files or config.json. Name another in CDP_LOCAL_MODEL.", "no_weights"
        )
    return Pin(listed.sha, tuple(sizes), sum(sizes.values()))


def _weights_in(folder: Path) -> set[str]:
    index = folder / "model.safetensors.index.json"
    if not index.exists():
        return {"model.safetensors"}
    return set(json.loads(index.read_bytes())["weight_map"].values())


def _bytes_in(folder: Path, pin: Pin) -> int:
    files = [folder / f"{name}{ending}" for name in pin.files for ending in ("", ".part")]
    return sum(file.stat().st_size for file in files if file.exists())


def _refusal_for(error: Exception, source: str) -> Refusal:
    from huggingface_hub.errors import RepositoryNotFoundError

    if trouble := disk.READ_ONLY if isinstance(error, PermissionError) else disk.trouble_behind(error):
        return Refusal(f"The model cannot be saved in {cache_of(source).parent}. {trouble.advice}", "disk")
    return _unknown(source) if isinstance(error, RepositoryNotFoundError) else DownloadCutOff()


def _unknown(source: str) -> Refusal:
    return Refusal(
        f"{source} is neither a folder nor an open model on Hugging Face. Check CDP_LOCAL_MODEL.",
        "unknown_model",
    )
