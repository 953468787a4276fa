"""The model-free guard: does a reply bring in something that the student was meant to say?"""

from collections.abc import Callable, Sequence

import numpy as np

from critique.guard.terms import terms
from scoring.builtin.wordings import _own_wordings
from scoring.verdicts import Rubric


def find_leak(
    rubric: Rubric,
    student_texts: Sequence[str],
    reply: str,
    encode: Callable[[Sequence[str]], np.ndarray] | None,
) -> str:
    """A sentence for the teacher on what the reply brings in, or "" if it is clean."""
    known = [terms(text) for text in (rubric.problem, rubric.figure_description, *student_texts)]
    said = terms(reply)
    ideas = set(said.ideas).difference(*(each.ideas for each in known))
    numbers = set(said.numbers).difference([1], *(each.numbers for each in known))
    if numbers & set(terms(rubric.answer).numbers):
        return "Gives away the answer."
    for number, criterion in enumerate(rubric.criteria, 1):
        wanted = terms(" . ".join(_own_wordings(criterion)))
        words = [word for idea, word in wanted.ideas.items() if idea in ideas]
        words += [word for value, word in wanted.numbers.items() if value in numbers]
        if words:
            return f"Brings in “{words[0]}” from criterion {number}."
    return ""
