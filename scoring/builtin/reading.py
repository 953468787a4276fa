"""The part of a response that the scorer reads, with its embeddings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datasets.content import Content
from scoring.builtin.text import key_words, passages, stem, tokens

Encode = Callable[[Sequence[str]], np.ndarray]

# Embedding takes most of the time, so this is what bounds the cost of a very long response.
READ_CHARACTERS = 1_200


@dataclass(frozen=True, order=True)
class Reading:
    """The student's words alone. The passages include the initial answer's."""

    duplicate_key: str
    initial_answer: str
    passages: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.passages)

    @cached_property
    def words_by_passage(self) -> list[list[str]]:
        return [key_words(passage) for passage in self.passages]

    @property
    def words(self) -> list[str]:
        return [word for words in self.words_by_passage for word in words]


def read(content: Content, wanted_stems: Sequence[set[str]]) -> Reading:
    """Read everything that fits, and otherwise the passages that share most stems with each criterion."""
    texts = [content.initial_answer, *content.student_turns]
    found = list(dict.fromkeys(passage for text in texts for passage in passages(text) if tokens(passage)))
    if sum(map(len, found)) > READ_CHARACTERS:
        found = _most_relevant(found, wanted_stems)
    duplicate_key = "".join(filter(str.isalnum, "".join(texts).casefold()))
    return Reading(duplicate_key, content.initial_answer[:READ_CHARACTERS], tuple(found))


def _most_relevant(found: list[str], wanted_stems: Sequence[set[str]]) -> list[str]:
    stems = [set(map(stem, key_words(passage))) for passage in found]
    shared = np.array([[len(wanted & each) for each in stems] for wanted in wanted_stems])
    # Every criterion gets its best passage before any gets its second.
    best_rank = (-shared).argsort(kind="stable").argsort().min(axis=0)
    order = best_rank.argsort(kind="stable")
    kept = order[np.cumsum([len(found[index]) for index in order]) <= READ_CHARACTERS]
    return [found[index] for index in sorted(kept)]


class Embeddings:
    """Texts embedded once and in sorted order, since a batch's make-up changes the last digits."""

    def __init__(self, texts: Iterable[str], encode: Encode) -> None:
        self._rows = {text: row for row, text in enumerate(sorted(set(texts)))}
        self._vectors = encode(list(self._rows))

    def of(self, texts: Iterable[str]) -> np.ndarray:
        return self._vectors[[self._rows[text] for text in texts]]
