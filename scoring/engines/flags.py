"""Which flag a text gets, when there is more than one reason to read it."""

from collections.abc import Iterable

from cdp.llm.types import Filtered
from scoring.models import Flag

# From no flag to the gravest.
BY_GRAVITY = ["", Flag.OFF_TOPIC.value, Flag.INSTRUCTS_SCORER.value, Flag.FILTERED.value, Flag.DISTRESS.value]


def gravest(*flags: str) -> str:
    return max(flags, key=BY_GRAVITY.index)


def flag_for_filters(blocks: Iterable[Filtered | None]) -> str:
    """The flag for a text, given why the provider blocked each call that held it (None where it did not)."""
    reasons = set(blocks)
    if Filtered.SELF_HARM in reasons:
        return Flag.DISTRESS.value
    return Flag.FILTERED.value if Filtered.OTHER in reasons else ""
