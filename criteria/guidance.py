"""Which criterion each part of a teacher's guidance is about."""

import re

SENTENCE_END = re.compile(r"(?:(?<=[.!?])|(?<=[.!?][\"”]))(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z])|\n")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
CRITERION_NAME = re.compile(
    rf"\b(?:for )?(?:criterion (\d)\b|the ({'|'.join(_ORDINALS)})(?: criterion\b|\W*$))", re.IGNORECASE
)


def clauses(text: str) -> list[str]:
    return [clause for sentence in SENTENCE_END.split(text) for clause in sentence.split(";")]


def criterion_named_in(clause: str) -> int | None:
    """The number in "criterion 2", "the second criterion" or "... meets the second"."""
    named = CRITERION_NAME.search(clause)
    if named is None:
        return None
    return int(named[1]) if named[1] else _ORDINALS.index(named[2].lower()) + 1


def guidance_for(number: int, guidance: str, criteria_count: int) -> str:
    """The guidance, less the clauses that are plainly about another criterion alone."""
    if "criterion" not in guidance.casefold():
        return guidance

    others = set(range(1, criteria_count + 1)) - {number}
    own_name = re.compile(rf"\b{_ORDINALS[number - 1]}\b|(?:criterion|and|or) {number}\b", re.IGNORECASE)
    every_clause = clauses(guidance)
    kept = [each for each in every_clause if criterion_named_in(each) not in others or own_name.search(each)]
    return guidance if kept == every_clause else " ".join(clause.strip() for clause in kept)
