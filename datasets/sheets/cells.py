"""Rows and cells as every file format delivers them, and the limits on how many."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from datasets.sheets.errors import SheetError

MAX_ROWS = 50_000
MAX_COLUMNS = 2_000
# Titles and headings do not count towards MAX_ROWS, and are looked for in this many filled rows.
MAX_HEADING_ROWS = 50
_LAST_SPREADSHEET_ROW = 1_048_576
# Empty cells take memory too, so one stray value far from the rest makes a small file enormous.
_MAX_CELLS = 10_000_000
# A workbook stores a text once, however many cells repeat it.
_MAX_CHARACTERS = 40_000_000

TOO_MANY_ROWS = f"The sheet has more than {MAX_ROWS:,} rows. Split it into smaller files."


class DateCell(str):
    """A date or a time, which is what spreadsheets make of 1/3, 5/36 and 3:4."""

    # What may have been typed, for each order of dates. A time has none.
    fractions: dict[str, str]

    @classmethod
    def of(cls, text: str, month: int = 0, *, day: int = 0, year: int | None = None) -> Self:
        cell = cls(text)
        cell.fractions = {}
        if year is not None:
            cell.fractions = dict.fromkeys(("month/day", "day/month"), f"{month}/{year % 100}")
        elif day:
            cell.fractions = {"month/day": f"{month}/{day}", "day/month": f"{day}/{month}"}
        return cell


class ErrorCell(str):
    """A failed formula, such as the #NAME? that spreadsheets make of -x+4."""


class Row(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, position: int | None) -> str:
        return self.cells[position] if position is not None and 0 <= position < len(self.cells) else ""

    def line(self, position: int | None) -> str:
        """The cell on one line, with single spaces."""
        return " ".join(self.cell(position).split())


def filled_rows(grid: Iterable[list[str]]) -> list[Row]:
    """The rows that hold anything, numbered as a spreadsheet shows them. Stops reading at a limit."""
    rows: list[Row] = []
    width = 0
    characters = 0
    for number, cells in enumerate(grid, start=1):
        characters += sum(map(len, cells))
        check_characters(characters)
        if "".join(cells).strip():
            rows.append(Row(number, cells))
        width = max(width, len(cells))
        check_size(len(rows), number, width)
    return rows


def check_characters(count: int) -> None:
    if count > _MAX_CHARACTERS:
        raise SheetError(
            f"The sheet holds more than {_MAX_CHARACTERS:,} characters. Split it into smaller files."
        )


def check_size(filled: int, last_row: int, width: int) -> None:
    if filled > MAX_ROWS + MAX_HEADING_ROWS or last_row > _LAST_SPREADSHEET_ROW:
        raise SheetError(TOO_MANY_ROWS)
    if width > MAX_COLUMNS:
        raise SheetError(
            f"The sheet has more than {MAX_COLUMNS:,} columns. Delete those that you do not need."
        )
    if last_row * width > _MAX_CELLS:
        raise SheetError(
            f"The sheet reaches row {last_row:,} and column {column_letter(width - 1)}, which is more than "
            f"{_MAX_CELLS:,} cells. Delete the rows and columns that you do not need."
        )


def storable(text: str) -> str:
    """The text without NULs, which PostgreSQL refuses, and with one kind of line end."""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def column_letter(position: int) -> str:
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)
