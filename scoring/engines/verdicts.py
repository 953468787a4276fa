"""What every scorer answers."""

from collections.abc import Sequence
from typing import TypedDict


class Verdict(TypedDict):
    """One criterion's outcome. The quote is the student's own text, or empty."""

    quote: str
    reason: str
    met: bool


def is_complete(verdicts: Sequence[Verdict]) -> bool:
    return all(verdict["met"] for verdict in verdicts)


def unmet_numbers(verdicts: Sequence[Verdict] | None) -> list[int]:
    return [number for number, verdict in enumerate(verdicts or [], 1) if not verdict["met"]]
