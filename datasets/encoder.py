"""Sentence embeddings from a small local model."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from datasets.local_models import ModelUnavailable, load_cached_first

__all__ = ["ModelUnavailable", "encode"]

# A tokeniser cannot be shared between threads, and one call already uses every core.
_lock = threading.Lock()


def encode(model_name: str, texts: Sequence[str]) -> np.ndarray:
    """One float32 row of unit length for each text. The name is a Hugging Face model or a folder."""
    with _lock:
        model = _load(model_name)
        vectors = model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32).reshape(len(texts), model.get_embedding_dimension())


@cache
def _load(model_name: str) -> Any:
    return load_cached_first(model_name, _open)


def _open(model_name: str, *, local_files_only: bool) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model_name, local_files_only=local_files_only)
