"""From the local model's readings of a response to its verdicts."""

import asyncio
from collections.abc import Iterable, Sequence

from cdp.connections.calling import Caller
from cdp.local.tasks import Reading, Task, TooLong
from criteria.rubric import Rubric
from datasets.content import Content
from scoring.engines.local_model.reading import ask
from scoring.engines.verdicts import NO_REASON, Scored, Verdict

# About 1,400 words, which take two cores several seconds for each criterion.
LONGEST_CHARACTERS = 8000
TOO_LONG = (
    f"It is too long for the local model, which reads up to {LONGEST_CHARACTERS:,} characters "
    "(fewer if many are symbols) and never marks only a part."
)
OVERTURNED = {
    True: "The criterion alone would reject it, but the response is like those labelled correct.",
    False: "The criterion alone would accept it, but the response is unlike those labelled correct.",
}

# One response's, in the order of the criteria. None if it is too long.
Readings = list[Reading] | None


def read_criterion(rubric: Rubric, criterion: str, content: Content) -> Task[Reading | None]:
    """Reads a response against one criterion. Gives None if it is too long."""
    if content.length > LONGEST_CHARACTERS:
        return None
    try:
        return (yield from ask(rubric, criterion, content))
    except TooLong:
        return None


async def read_response(caller: Caller, rubric: Rubric, content: Content) -> Readings:
    tasks = [read_criterion(rubric, criterion, content) for criterion in rubric.criteria]
    return all_or_none(await asyncio.gather(*map(caller.run_local, tasks)))


def all_or_none(readings: Sequence[Reading | None]) -> Readings:
    made = [reading for reading in readings if reading]
    return made if len(made) == len(readings) else None


def scored_from(readings: Readings, met: Iterable[bool] | None = None) -> Scored:
    """A response's verdicts, with no reasons yet. `met` is what the labels made of its readings."""
    if readings is None:
        return Scored(None, error=TOO_LONG)

    alone = [bool(reading.margin > 0) for reading in readings]
    decided = alone if met is None else map(bool, met)
    verdicts = [
        Verdict(quote="", reason=NO_REASON if is_met == was_met else OVERTURNED[is_met], met=is_met)
        for was_met, is_met in zip(alone, decided, strict=True)
    ]
    return Scored(verdicts, by_criteria_alone=all(alone))
