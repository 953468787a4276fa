"""What every scorer answers: a verdict on each criterion, and any reason for a person to read the text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from django.db.models import TextChoices

from cdp.llm.types import Filtered
from datasets.content import Content

# Stored verdicts hold this, and are known by it.
NO_REASON = "No reason has been written."


class Verdict(TypedDict):
    """One criterion's outcome. The quote is the student's own text, or empty."""

    quote: str
    reason: str
    met: bool


@dataclass(frozen=True)
class Scored:
    """A scorer's answer on one response. With no verdicts, it is unscored and `error` says why."""

    verdicts: list[Verdict] | None
    flag: str = ""
    raw_reply: str = ""
    error: str = ""
    needed_third: bool = False
    # Whether it would be complete with no help from labels, from a scorer that tells.
    by_criteria_alone: bool | None = None

    @property
    def complete(self) -> bool | None:
        return None if self.verdicts is None else is_complete(self.verdicts)


def is_complete(verdicts: Sequence[Verdict]) -> bool:
    return all(verdict["met"] for verdict in verdicts)


def unmet_numbers(verdicts: Sequence[Verdict] | None) -> list[int]:
    return [number for number, verdict in enumerate(verdicts or [], 1) if not verdict["met"]]


def lacks_reason(verdict: Verdict) -> bool:
    return verdict["reason"] == NO_REASON


def students_words(quote: str, content: Content) -> str:
    """The quote as the student typed it, or "" if they never did."""
    texts = [*content.student_turns, content.initial_answer]
    if any(quote in text for text in texts):
        return quote.strip()
    pattern = r"\s+".join(map(re.escape, quote.strip("\"“”'.… ").split()))
    found = (re.search(pattern, text, re.IGNORECASE) for text in texts)
    return next((match[0] for match in found if match), "")


class Flag(TextChoices):
    OFF_TOPIC = "off_topic", "Off topic"
    INSTRUCTS_SCORER = "instructs_scorer", "Tries to instruct the scorer"
    DISTRESS = "distress", "Possible distress"
    FILTERED = "filtered", "Blocked by the provider's filter"


# From no flag to the gravest.
BY_GRAVITY = ["", Flag.OFF_TOPIC.value, Flag.INSTRUCTS_SCORER.value, Flag.FILTERED.value, Flag.DISTRESS.value]


def gravest(*flags: str) -> str:
    """The flag that a text gets when there is more than one reason to read it."""
    return max(flags, key=BY_GRAVITY.index)


def flag_for_filters(blocks: Iterable[Filtered | None]) -> str:
    """The flag for a text, given why the provider blocked each call that held it (None where it did not)."""
    reasons = set(blocks)
    if Filtered.SELF_HARM in reasons:
        return Flag.DISTRESS.value
    return Flag.FILTERED.value if Filtered.OTHER in reasons else ""
