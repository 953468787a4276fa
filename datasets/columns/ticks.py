"""Labels for each criterion, from a sheet's cells to the criteria of an item."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from datasets.content import CORRECT, INCORRECT
from datasets.importing.labels import guess_meanings, is_blank
from datasets.sheets.errors import SheetError

if TYPE_CHECKING:
    from datasets.importing.responses import SheetResponse

_MET = {CORRECT: True, INCORRECT: False, "met": True, "not met": False, "unmet": False}
_SEPARATOR = re.compile(r"[;,|]")
_ONES_AND_NOUGHTS = re.compile(r"[01](?: ?[01])+")
_LONGEST_CELL = 200


class Ticks(NamedTuple):
    """One cell's labels: for the criterion with this `number`, or with none, for each in order."""

    column: str
    rater: str
    number: int | None
    met: tuple[bool | None, ...]


def unpack(cell: str) -> tuple[bool | None, ...] | None:
    """Whether each criterion in the cell is met, with None for a gap. None if it cannot be read."""
    return _unpack(cell.strip()) if len(cell) <= _LONGEST_CELL else None


@lru_cache(maxsize=4096)
def _unpack(cell: str) -> tuple[bool | None, ...] | None:
    parts = (
        cell.replace(" ", "") if _ONES_AND_NOUGHTS.fullmatch(cell) else _SEPARATOR.split(cell.strip("[]()"))
    )
    values = [part.strip().casefold() for part in parts]
    meanings = guess_meanings([value for value in values if not is_blank(value)])
    met = {value: _MET.get(meaning or value) for value, meaning in meanings.items()}
    return None if None in met.values() else tuple(map(met.get, values))


def with_criterion_ids(rows: list["SheetResponse"], criterion_ids: Sequence[int]) -> list["SheetResponse"]:
    """The rows with their `ticks` turned into `criterion_labels` for these criteria, in this order."""
    return [
        row._replace(ticks=(), criterion_labels=_labels(row, criterion_ids)) if row.ticks else row
        for row in rows
    ]


def _labels(row: "SheetResponse", criterion_ids: Sequence[int]) -> dict[str, dict[str, bool]]:
    labels: dict[str, dict[str, bool]] = {}
    for ticks in row.ticks:
        ids = criterion_ids[ticks.number - 1 : ticks.number] if ticks.number else criterion_ids
        if len(ids) != len(ticks.met):
            raise _misfit(row.row, ticks, len(criterion_ids))
        for criterion_id, met in zip(ids, ticks.met, strict=True):
            if met is not None:
                labels.setdefault(ticks.rater, {})[str(criterion_id)] = met
    return labels


def _misfit(row: int, ticks: Ticks, count: int) -> SheetError:
    held = (
        f"a label for criterion {ticks.number}" if ticks.number else f"labels for {_criteria(len(ticks.met))}"
    )
    return SheetError(
        f"Row {row} has {held} in {ticks.column}, but the item has {_criteria(count)}. "
        "Correct the sheet or the criteria, or leave that column out."
    )


def _criteria(count: int) -> str:
    return "1 criterion" if count == 1 else f"{count or 'no'} criteria"
