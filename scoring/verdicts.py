"""What every scorer is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypedDict


@dataclass(frozen=True)
class Rubric:
    """The item and criteria that a response is scored against."""

    problem: str
    answer: str
    criteria: tuple[str, ...]
    guidance: str = ""
    figure_description: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rubric":
        return cls(**stored | {"criteria": tuple(stored["criteria"])})


class Verdict(TypedDict):
    """One criterion's outcome. The quote is the student's own text, or empty."""

    quote: str
    reason: str
    met: bool


def is_complete(verdicts: Sequence[Verdict]) -> bool:
    return all(verdict["met"] for verdict in verdicts)


def unmet_numbers(verdicts: Sequence[Verdict] | None) -> list[int]:
    return [number for number, verdict in enumerate(verdicts or [], 1) if not verdict["met"]]
