"""Sentence embeddings from a small local model."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

# A tokeniser cannot be shared between threads, and one call already uses every core.
_lock = threading.Lock()


class ModelUnavailable(Exception):
    """The embedding model is not on this computer and could not be fetched."""


def encode(model_name: str, texts: Sequence[str]) -> np.ndarray:
    """One float32 row of unit length for each text. The name is a Hugging Face model or a folder."""
    with _lock:
        model = _load(model_name)
        vectors = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32).reshape(len(texts), model.get_embedding_dimension())


@cache
def _load(model_name: str) -> Any:
    # Read on import. With telemetry on, the hub's client makes a request even for a cached model.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub.utils
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    huggingface_hub.utils.logging.set_verbosity_error()
    try:
        try:
            # Otherwise every start asks the hub for a newer version, and stalls when offline.
            return SentenceTransformer(model_name, local_files_only=True)
        except (OSError, ValueError):
            return SentenceTransformer(model_name)
    except Exception as error:  # The hub, its HTTP client and the weight readers share no base class.
        raise ModelUnavailable(
            f"The text model “{model_name}” could not be downloaded or opened: "
            "check its name and the internet connection, then try again."
        ) from error
