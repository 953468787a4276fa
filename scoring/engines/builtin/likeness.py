"""How alike two responses are, in meaning, ideas, wording, spelling, mathematical form and length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cdp.local.processor import in_slices
from cdp.text.passages import key_words, literal_tokens
from cdp.text.stems import prefix_stem
from scoring.engines.builtin.excerpts import Embeddings, Excerpt

# Responses are compared with at most this many labelled ones, which keeps time and memory linear.
LANDMARKS = 600
SHARPNESS = 1.5
LENGTH_WEIGHT = 0.1
ANSWER_WEIGHT = 0.1


@dataclass(frozen=True)
class _Profiles:
    meaning: np.ndarray
    ideas: np.ndarray
    ngrams: Any  # A sparse matrix.
    log_length: np.ndarray
    answer: np.ndarray


class SimilarityMap:
    """Coordinates whose dot products give the kernel (Nyström; exact for the landmarks)."""

    def __init__(self, landmarks: Sequence[Excerpt], embeddings: Embeddings) -> None:
        self._anchors = _profile(landmarks, embeddings)
        values, vectors = np.linalg.eigh(_kernel(self._anchors, self._anchors))
        kept = values > 1e-6
        self._whitening = vectors[:, kept] / np.sqrt(values[kept])

    def place(self, excerpts: Sequence[Excerpt], embeddings: Embeddings) -> np.ndarray:
        """A row for each excerpt. Its last coordinate is 1, for an intercept."""
        batches = (excerpts[start : start + LANDMARKS] for start in range(0, len(excerpts), LANDMARKS))
        rows = [
            _kernel(_profile(batch, embeddings), self._anchors) @ self._whitening
            for batch in in_slices(batches)
        ]
        return np.column_stack([np.vstack(rows), np.ones(len(excerpts))])


def _kernel(these: _Profiles, those: _Profiles) -> np.ndarray:
    from sklearn.metrics.pairwise import euclidean_distances

    distance = (
        (1 - these.meaning @ those.meaning.T)
        + euclidean_distances(these.ideas, those.ideas, squared=True)
        + (len(_VIEWS) - (these.ngrams @ those.ngrams.T).toarray())
    ) / (2 + len(_VIEWS))
    length = np.exp(-2 * (these.log_length[:, None] - those.log_length) ** 2)
    answer = these.answer[:, None] == those.answer
    return (
        np.exp(-SHARPNESS * distance)
        * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length)
        * (1 - ANSWER_WEIGHT + ANSWER_WEIGHT * answer)
    )


def _profile(excerpts: Sequence[Excerpt], embeddings: Embeddings) -> _Profiles:
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.preprocessing import normalize

    texts = [excerpt.text for excerpt in excerpts]
    meaning = [
        np.array([*map(len, each.key_passages)], float) @ embeddings.of(each.key_passages)
        for each in in_slices(excerpts)
    ]
    ngrams = [
        HashingVectorizer(analyzer=view, binary=True, n_features=2**18).transform(in_slices(texts))
        for view in _VIEWS
    ]
    return _Profiles(
        meaning=normalize(np.array(meaning)),
        ideas=np.array([_ideas(excerpt, embeddings) for excerpt in in_slices(excerpts)], float),
        ngrams=hstack(ngrams, format="csr"),
        log_length=np.log1p([len(literal_tokens(text)) for text in texts]),
        answer=np.array([hash(tuple(literal_tokens(excerpt.initial_answer))) for excerpt in excerpts]),
    )


def _ideas(excerpt: Excerpt, embeddings: Embeddings) -> np.ndarray:
    """The maximum over the words' embeddings, which keeps one telling word from being averaged away."""
    return embeddings.of(word for word in excerpt.words if word.isalpha() and len(word) > 1).max(0, initial=0)


def _runs(words: list[str], longest: int) -> list[str]:
    words = ["<start>", *words, "<end>"]
    return [" ".join(words[at : at + n]) for n in range(1, longest + 1) for at in range(len(words) - n + 1)]


def _wording(text: str) -> list[str]:
    return _runs([prefix_stem(word) for word in key_words(text)], 2)


def _spelling(text: str) -> list[str]:
    plain = f" {' '.join(literal_tokens(text))} "
    return [plain[at : at + n] for n in range(2, 6) for at in range(len(plain) - n + 1)]


def _form(text: str) -> list[str]:
    """Blind to the choice of numbers and letters, but not of powers: 3x^2 is like 5y^2."""
    words = literal_tokens(text)
    form = []
    for before, word in zip(["", *words], words, strict=False):
        if word[-1].isdigit() and before != "^":
            form.append("<number>")
        else:
            form.append("<letter>" if len(word) == 1 and word.isalpha() else word)
    return _runs(form, 3)


_VIEWS: tuple[Callable[[str], list[str]], ...] = (_wording, _spelling, _form)
