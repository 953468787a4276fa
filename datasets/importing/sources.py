"""The columns in which our own exports say where each response came from."""

from typing import NamedTuple
from uuid import UUID

from datasets.importing.headings import words
from datasets.sheets.cells import Row

SOURCE_HEADINGS = ["origin", "generated_by", "labelled_by", "lineage"]


class ResponseSource(NamedTuple):
    """What a row says of its past. A sheet from anywhere else says nothing."""

    origin: str = ""
    generated_by: str = ""
    labelled_by: str = ""
    lineage: UUID | None = None


def source_columns(headings: Row) -> list[int | None]:
    """The position of each of SOURCE_HEADINGS, or None where the sheet lacks it."""
    positions = {words(heading): position for position, heading in enumerate(headings.cells)}
    return [positions.get(words(heading)) for heading in SOURCE_HEADINGS]


def read_source(row: Row, columns: list[int | None]) -> ResponseSource:
    origin, generated_by, labelled_by, lineage = (row.cell(position).strip() for position in columns)
    return ResponseSource(origin.lower(), generated_by, labelled_by, _as_uuid(lineage))


def _as_uuid(cell: str) -> UUID | None:
    try:
        return UUID(cell)
    except ValueError:
        return None
