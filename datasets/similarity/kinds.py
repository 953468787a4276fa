"""How two responses that an embedding finds close differ."""

from typing import Literal

from datasets.content import Content
from datasets.similarity.notation import is_number, tokens
from datasets.similarity.vocabulary import IDEAS, meaning

Kind = Literal["duplicate", "numbers_differ", "meaning_differs"]


def kind_of(first: Content, second: Content) -> Kind:
    one, other = (tokens(" . ".join([c.initial_answer, *c.student_turns])) for c in (first, second))
    if [m for m in map(meaning, one) if m in IDEAS] != [m for m in map(meaning, other) if m in IDEAS]:
        return "meaning_differs"
    if list(filter(is_number, one)) != list(filter(is_number, other)):
        return "numbers_differ"
    return "duplicate"
