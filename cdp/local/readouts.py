"""Reading a Yes or No from a middle layer, which is quicker and better calibrated than asking for it."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Head(NamedTuple):
    """A linear function of one layer's state in one model. `benchmarks/training` learns it."""

    fingerprint: str
    depth: int
    weights: np.ndarray
    bias: float

    def margin(self, state: np.ndarray) -> float:
        return float(state.astype(np.float32) @ self.weights + self.bias)

    def save(self, path: Path) -> None:
        np.savez(path, **self._asdict())


class Readout:
    """The head that was learnt for one prompt. It serves only the model that it was learnt from."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def head_for(self, fingerprint: str) -> Head | None:
        return self._head if self._head and self._head.fingerprint == fingerprint else None

    @cached_property
    def digest(self) -> str:
        """Changes whenever the head does."""
        return hashlib.blake2b(self.path.read_bytes(), digest_size=8).hexdigest() if self._head else ""

    @cached_property
    def _head(self) -> Head | None:
        if not self.path.exists():
            return None
        with np.load(self.path) as stored:
            return Head(
                str(stored["fingerprint"]), int(stored["depth"]), stored["weights"], float(stored["bias"])
            )
