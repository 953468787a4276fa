"""What a rubric expects the student, and so nobody else, to bring up."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from criteria.rubric import Rubric
from critique.guard.detection import language_of
from critique.guard.language import RULES
from critique.guard.numbers import values
from critique.guard.terms import SIGNS, Terms, terms, terms_as_written

# Guidance mixes accepted ideas with notes to the scorer, so its plain words count for less.
GUIDANCE = "the guidance"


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
        secret
        for number, criterion in enumerate(rubric.criteria, 1)
        for secret in _secrets(f"criterion {number}", criterion, rubric.language)
    ]
    # The answer's numbers and signs have rules of their own, which leaves its words.
    found = terms_as_written(rubric.answer, rubric.language)
    words = {idea: word for idea, word in found.ideas.items() if idea not in SIGNS}
    answer = Secret("the answer", rubric.answer, Terms(words, {}, "", found.language))
    return (*secrets, answer, *_secrets(GUIDANCE, rubric.guidance, rubric.language))


@lru_cache(maxsize=256)
def answers(rubric: Rubric) -> tuple[Terms, ...]:
    """The item's answer, and any that a criterion spells out."""
    stated = [(rubric.answer, language_of(rubric.answer, rubric.language))]
    stated += [
        (match[1], language)
        for criterion in rubric.criteria
        for language, rules in RULES.items()
        if (match := rules.form.STATED_ANSWER.search(criterion))
    ]
    return tuple(terms(text.rstrip(". "), language) for text, language in stated if text.strip())


def _secrets(source: str, text: str, expected: str) -> Iterator[Secret]:
    language = language_of(text, expected)
    # A refusal after a semicolon must not take the requirement before it along.
    for wording in RULES[language].wordings(text.replace(";", "\n")):
        found = terms(wording, language)
        yield Secret(source, wording, found._replace(numbers=values(found.notation)))
