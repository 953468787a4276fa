"""Downloading a model's files from the Hugging Face hub, in a way that survives being cut off."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx2
from filelock import FileLock

SHA256_LENGTH = 64


def download(
    model_name: str,
    revision: str,
    files: tuple[str, ...],
    folder: Path,
    on_more: Callable[[], None] = lambda: None,
) -> None:
    """Fetches the files that the folder lacks. Each appears whole or not at all, and resumes mid-file.

    The hub's own client throws away a half-fetched file, and retries a blocked hub for over a minute.
    """
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    folder.mkdir(parents=True, exist_ok=True)
    # Workers share the folder.
    with FileLock(folder / ".lock"):
        for name in files:
            if (folder / name).exists():
                continue
            url = hf_hub_url(model_name, name, revision=revision)
            expected = get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
            if expected.size is None or expected.commit_hash != revision:
                raise ConnectionError("Something other than the hub answered")

            part = folder / f"{name}.part"
            part.parent.mkdir(exist_ok=True)
            part.touch()
            while part.stat().st_size < expected.size:
                _fetch_more(url, part, on_more)

            if not _is_intact(part, expected.size, expected.etag or ""):
                part.unlink()
                raise ConnectionError("The file arrived damaged")
            part.replace(folder / name)


def _fetch_more(url: str, part: Path, on_more: Callable[[], None]) -> None:
    """Adds to the file until the connection ends. Raises if that brought nothing new."""
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers

    had = part.stat().st_size
    headers = build_hf_headers() | {"Range": f"bytes={had}-", "Accept-Encoding": "identity"}
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    failure = None
    try:
        with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
            response.raise_for_status()
            # A proxy may ignore the range and send the whole file.
            with part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    on_more()
    except httpx2.TransportError as error:
        failure = error
    if part.stat().st_size <= had:
        raise ConnectionError("The download has stopped") from failure


def _is_intact(part: Path, size: int, etag: str) -> bool:
    if part.stat().st_size != size:
        return False
    # The hub tags only large files with their SHA-256.
    if len(etag) != SHA256_LENGTH:
        return True
    with part.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == etag
