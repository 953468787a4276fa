"""What a rubric expects the student, and so nobody else, to bring up."""

import re
from functools import lru_cache
from typing import NamedTuple

from criteria.rubric import Rubric
from critique.guard.numbers import values
from critique.guard.terms import SIGNS, Terms, terms
from scoring.engines.builtin.wordings import own_wordings

# Guidance mixes accepted ideas with notes to the scorer, so its plain words count for less.
GUIDANCE = "the guidance"

_STATED_ANSWER = re.compile(r"\b(?:answer|solution|result) (?:is|of|as) (?=\S{0,3}\d)(.+)", re.IGNORECASE)


class Secret(NamedTuple):
    """One wording of a criterion, of the answer or of the guidance."""

    source: str
    text: str
    terms: Terms


@lru_cache(maxsize=256)
def concepts(rubric: Rubric) -> tuple[Secret, ...]:
    """The secrets in each criterion and its examples, then in the answer and the guidance.

    What is called "not enough" is no secret.
    """
    secrets = [
        _secret(f"criterion {number}", wording)
        for number, criterion in enumerate(rubric.criteria, 1)
        for wording in _wordings(criterion)
    ]
    # The answer's numbers and signs have rules of their own, which leaves its words.
    words = {idea: word for idea, word in terms(rubric.answer).ideas.items() if idea not in SIGNS}
    answer = Secret("the answer", rubric.answer, Terms(words, {}, ""))
    return (*secrets, answer, *(_secret(GUIDANCE, wording) for wording in _wordings(rubric.guidance)))


@lru_cache(maxsize=256)
def answers(rubric: Rubric) -> tuple[Terms, ...]:
    """The item's answer, and any that a criterion spells out."""
    stated = [match[1] for criterion in rubric.criteria if (match := _STATED_ANSWER.search(criterion))]
    return tuple(terms(text.rstrip(". ")) for text in (rubric.answer, *stated) if text.strip())


def _secret(source: str, wording: str) -> Secret:
    found = terms(wording)
    return Secret(source, wording, found._replace(numbers=values(found.notation)))


def _wordings(text: str) -> list[str]:
    # A refusal after a semicolon must not take the requirement before it along.
    return own_wordings(text.replace(";", "\n"))
