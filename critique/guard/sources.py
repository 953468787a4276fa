"""What a reply may borrow from: the problem, and the student's own words."""

from collections.abc import Sequence
from itertools import pairwise

from critique.guard.terms import Terms


class Sources:
    """The words, phrases and numbers of the problem and the student, each text read in its own language."""

    def __init__(self, problem: Sequence[Terms], student: Sequence[Terms]) -> None:
        texts = [*problem, *student]
        self.meanings = {text.rules.meaning(word) for text in texts for word in text.notation.split()}
        self.pairs = {pair for text in texts for pair in pairwise(_stems(text))}
        self.numbers = {abs(value) for text in texts for value in text.numbers}
        self.students_words = {stem for text in student for stem in _stems(text)}
        self.has_denied = any(text.rules.form.NEGATIVE_CLAIM.search(text.notation) for text in student)
        self.is_uneasy = any(text.rules.form.UNEASE.search(text.notation) for text in student[1:][-1:])


def _stems(text: Terms) -> list[str]:
    return [text.rules.stem(word) for word in text.notation.split()]
