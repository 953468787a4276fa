"""What to do after a call that gave no answer. These are decisions only: the client carries them out."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from cdp.llm.allowance import raised, was_filled
from cdp.llm.attempts import CallEnding, CallReport
from cdp.llm.types import ModelRequest

FIRST_BACKOFF_SECONDS = 0.1
LONGEST_BACKOFF_SECONDS = 1.0
# An overload lasts far longer than a fault, and calls make it worse.
OVERLOAD_BACKOFF_RATIO = 8

# Failures that are slow or unlikely to pass use up a request's patience sooner.
STRIKES = {
    CallEnding.FAULT: 1,
    CallEnding.OVERLOADED: 1,
    CallEnding.UNREACHABLE: 1,
    CallEnding.TIMED_OUT: 4,
    CallEnding.BAD_REQUEST: 4,
}
STRIKES_TO_SUSPECT_SERVER = 7
STRIKES_TO_GIVE_UP = 10
# Unreadable replies are paid for, so they are retried at length only while most replies are good.
UNREADABLE_TRIES = 3
UNREADABLE_TRIES_WHEN_RARE = 7


@dataclass(frozen=True)
class Tries:
    """What one request has met so far."""

    strikes: int = 0
    unreadable: int = 0
    # What to allow the next reply; 0 until one has been cut off.
    allowance: int = 0
    # The last reply that filled its allowance.
    cut_off: CallReport | None = None


class Then(Enum):
    FINISH = auto()
    RETRY = auto()


@dataclass(frozen=True)
class Decision:
    then: Then
    tries: Tries
    backoff: float = 0.0
    # Find out first whether the server is down for everybody.
    suspects_server: bool = False


def decide(
    request: ModelRequest, attempt: CallReport, allowance: int, tries: Tries, *, mostly_good: bool
) -> Decision:
    """The step after `attempt`, which was made with `allowance` tokens for the reply."""
    match attempt.result:
        case CallEnding.ANSWERED | CallEnding.REJECTED:
            return Decision(Then.FINISH, tries)
        case CallEnding.CUT_OFF:
            return _after_cut_off(request, attempt, allowance, tries, mostly_good)
        case CallEnding.UNREADABLE:
            return _after_unreadable(tries, mostly_good)
        case result if result in STRIKES:
            return _after_failure(result, tries)
    # The pacer keeps to a wait, a refused parameter is gone, and a doomed batch has already stopped.
    return Decision(Then.RETRY, tries)


def _after_cut_off(
    request: ModelRequest, attempt: CallReport, allowance: int, tries: Tries, mostly_good: bool
) -> Decision:
    larger = raised(request, allowance, attempt)
    filled = was_filled(allowance, attempt)
    if larger > allowance:
        return Decision(Then.RETRY, replace(tries, allowance=larger, cut_off=attempt if filled else None))
    return Decision(Then.FINISH, tries) if filled else _after_unreadable(tries, mostly_good)


def _after_unreadable(tries: Tries, mostly_good: bool) -> Decision:
    tries = replace(tries, unreadable=tries.unreadable + 1)
    if tries.unreadable >= (UNREADABLE_TRIES_WHEN_RARE if mostly_good else UNREADABLE_TRIES):
        return Decision(Then.FINISH, tries)
    return Decision(Then.RETRY, tries, _backoff(tries.unreadable))


def _after_failure(result: CallEnding, tries: Tries) -> Decision:
    tries = replace(tries, strikes=tries.strikes + STRIKES[result])
    then = Then.FINISH if tries.strikes >= STRIKES_TO_GIVE_UP else Then.RETRY
    backoff = _backoff(tries.strikes) * (OVERLOAD_BACKOFF_RATIO if result is CallEnding.OVERLOADED else 1)
    return Decision(then, tries, backoff, suspects_server=tries.strikes >= STRIKES_TO_SUSPECT_SERVER)


def _backoff(failures: int) -> float:
    return min(LONGEST_BACKOFF_SECONDS, FIRST_BACKOFF_SECONDS * 2.0 ** (failures - 1))
