"""The part of a response that the scorer reads, with its embeddings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cdp.text.passages import key_words, literal_tokens, passages
from cdp.text.stems import prefix_stem
from datasets.content import Content
from datasets.encoder import Encode

READ_CHARACTERS = 2_000
# Embedding sentences takes most of the time, so a long response has only its key passages embedded.
KEY_CHARACTERS = 600
KEY_CHARACTERS_PER_CRITERION = 200


@dataclass(frozen=True, order=True)
class Excerpt:
    """The student's words alone. The passages include the initial answer's."""

    duplicate_key: str
    initial_answer: str
    passages: tuple[str, ...]
    key_passages: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join(self.passages)

    @cached_property
    def words_by_passage(self) -> list[list[str]]:
        return [key_words(passage) for passage in self.passages]

    @property
    def words(self) -> list[str]:
        return [word for words in self.words_by_passage for word in words]


def duplicate_key(content: Content) -> str:
    return "".join(filter(str.isalnum, "".join([content.initial_answer, *content.student_turns]).casefold()))


def excerpt_of(content: Content, wanted_stems: Sequence[set[str]]) -> Excerpt:
    texts = [content.initial_answer, *content.student_turns]
    found = dict.fromkeys(passage for text in texts for passage in passages(text) if literal_tokens(passage))
    kept = _most_relevant(tuple(found), wanted_stems, READ_CHARACTERS)
    key_characters = max(KEY_CHARACTERS, KEY_CHARACTERS_PER_CRITERION * len(wanted_stems))
    return Excerpt(
        duplicate_key=duplicate_key(content),
        initial_answer=content.initial_answer[:READ_CHARACTERS],
        passages=kept,
        key_passages=_most_relevant(kept, wanted_stems, key_characters),
    )


def _most_relevant(
    found: tuple[str, ...], wanted_stems: Sequence[set[str]], characters: int
) -> tuple[str, ...]:
    """Every passage if they fit, and otherwise those that share most stems with each criterion."""
    if sum(map(len, found)) <= characters:
        return found
    stems = [set(map(prefix_stem, key_words(passage))) for passage in found]
    shared = np.array([[len(wanted & each) for each in stems] for wanted in wanted_stems])
    # Every criterion gets its best passage before any gets its second.
    best_rank = (-shared).argsort(kind="stable").argsort().min(axis=0)
    order = best_rank.argsort(kind="stable")
    kept = order[np.cumsum([len(found[index]) for index in order]) <= characters]
    return tuple(found[index] for index in sorted(kept))


class Embeddings:
    """Texts embedded once and in sorted order, since a batch's make-up changes the last digits."""

    def __init__(self, texts: Iterable[str], encode: Encode) -> None:
        self._rows = {text: row for row, text in enumerate(sorted(set(texts)))}
        self._vectors = encode(list(self._rows))

    def of(self, texts: Iterable[str]) -> np.ndarray:
        return self._vectors[[self._rows[text] for text in texts]]
