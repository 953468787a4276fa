"""Sentence embeddings from a small local model."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cdp.local.opening import load_cached_first
from cdp.local.processor import give_way

# `encode`, with its model chosen.
Encode = Callable[[Sequence[str]], np.ndarray]

# Reruns and conversations meet the same passages again and again. This many take about 35 MB.
REMEMBERED = 20_000
# A long job lets go of the model this often, so that a student's turn need not wait for all of it.
CHUNK = 64

# A tokeniser cannot be shared between threads, and one call already uses every core.
_model_lock = threading.Lock()
_memory_lock = threading.Lock()
_memory: OrderedDict[int, np.ndarray] = OrderedDict()


def encode(model_name: str, texts: Sequence[str], *, wait: bool = True) -> np.ndarray:
    """One float32 row of unit length for each text. The name is a Hugging Face model or a folder.

    Raises ModelUnavailable. Without `wait`, it also does so while the model is being downloaded.
    """
    vectors = _recall(model_name, texts)
    # Texts of like length pad each other least.
    missing = sorted(set(texts) - vectors.keys(), key=lambda text: (len(text), text))
    for start in range(0, len(missing), CHUNK):
        chunk = missing[start : start + CHUNK]
        model = load_cached_first(model_name, _open, wait=wait)
        with _model_lock:
            found = model.encode(chunk, normalize_embeddings=True, show_progress_bar=False)
        vectors |= _remember(model_name, dict(zip(chunk, np.asarray(found, np.float32), strict=True)))
        give_way()
    return np.stack([vectors[text] for text in texts]) if texts else np.empty((0, 0), np.float32)


def _recall(model_name: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    # Keyed by hash, so that no student's text outlives its erasure here.
    with _memory_lock:
        return {text: _memory[key] for text in texts if (key := hash((model_name, text))) in _memory}


def _remember(model_name: str, vectors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    with _memory_lock:
        _memory.update({hash((model_name, text)): vector for text, vector in vectors.items()})
        while len(_memory) > REMEMBERED:
            _memory.popitem(last=False)
    return vectors


def _open(model_name: str, *, local_files_only: bool) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model_name, local_files_only=local_files_only)
