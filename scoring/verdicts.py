"""What every scorer is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict


@dataclass(frozen=True)
class Rubric:
    """The item and criteria that a response is scored against."""

    problem: str
    answer: str
    criteria: tuple[str, ...]
    guidance: str = ""
    figure_description: str = ""


class Verdict(TypedDict):
    """One criterion's outcome. The quote is the student's own text, or empty."""

    quote: str
    reason: str
    met: bool


def is_complete(verdicts: Sequence[Verdict]) -> bool:
    return all(verdict["met"] for verdict in verdicts)
