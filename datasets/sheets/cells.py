"""Rows and cells as every file format delivers them, and the limits on how many."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from datasets.sheets.errors import SheetError

MAX_ROWS = 50_000
MAX_COLUMNS = 2_000
# Titles and headings do not count towards MAX_ROWS, and are looked for in this many filled rows.
MAX_HEADING_ROWS = 50
_LAST_SPREADSHEET_ROW = 1_048_576

TOO_MANY_ROWS = f"The sheet has more than {MAX_ROWS:,} rows. Split it into smaller files."
TOO_MANY_COLUMNS = f"The sheet has more than {MAX_COLUMNS:,} columns. Delete those that you do not need."


class DateCell(str):
    """A date or a time, which is what spreadsheets make of 1/3 and 3:4. A time has month and day 0."""

    month: int
    day: int

    @classmethod
    def of(cls, text: str, month: int = 0, day: int = 0) -> Self:
        cell = cls(text)
        cell.month, cell.day = month, day
        return cell


class ErrorCell(str):
    """A failed formula, such as the #NAME? that spreadsheets make of -x+4."""


class Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, position: int | None) -> str:
        return self.cells[position] if position is not None and 0 <= position < len(self.cells) else ""


def filled_rows(grid: Iterable[list[str]]) -> list[Row]:
    """The rows that hold anything, numbered as a spreadsheet shows them. Stops reading at a limit."""
    rows: list[Row] = []
    for number, cells in enumerate(grid, start=1):
        if "".join(cells).strip():
            rows.append(Row(number, cells))
        if len(rows) > MAX_ROWS + MAX_HEADING_ROWS or number > _LAST_SPREADSHEET_ROW:
            raise SheetError(TOO_MANY_ROWS)
        if len(cells) > MAX_COLUMNS:
            raise SheetError(TOO_MANY_COLUMNS)
    return rows


def storable(text: str) -> str:
    """Without NULs, which PostgreSQL refuses, and with one kind of line end."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def column_letter(position: int) -> str:
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)
