"""What one HTTP call came to."""

from dataclasses import dataclass, field
from enum import Enum, auto

from pydantic import BaseModel

from cdp.llm.types import Filtered, Usage

# The provider may bill a call that timed out or broke off, and never says for how much.
UNMETERED_CALL = Usage(calls=1, cost=None)


class CallEnding(Enum):
    ANSWERED = auto()
    UNREADABLE = auto()  # The model replied, but not in the form asked for.
    CUT_OFF = auto()  # The model was stopped before it had finished.
    FAULT = auto()  # The server or the network failed, perhaps only this once.
    OVERLOADED = auto()  # The server is too busy, and does not say for how long.
    TIMED_OUT = auto()
    UNREACHABLE = auto()
    BAD_REQUEST = auto()  # Refused for a reason that we do not recognise.
    BAD_PARAMETER = auto()  # Refused for a parameter that will not be sent again.
    RATE_LIMITED = auto()
    TOLD_TO_WAIT = auto()  # The server is too busy, and says for how long.
    REJECTED = auto()  # This request can never succeed, though others may.
    DOOMED = auto()  # No request can succeed until somebody acts.


REPLIES = (CallEnding.ANSWERED, CallEnding.UNREADABLE, CallEnding.CUT_OFF)
WAITS = (CallEnding.RATE_LIMITED, CallEnding.TOLD_TO_WAIT)


@dataclass(frozen=True)
class CallReport:
    result: CallEnding
    error: str = ""
    raw: str = ""
    value: BaseModel | None = None
    usage: Usage = field(default_factory=Usage)
    filtered: Filtered | None = None
    # Of a reply that was cut off: its tokens went on thinking, and not on the answer.
    was_thinking: bool = False
