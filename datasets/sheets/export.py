"""Sheets that hold no live formula, and that our own import reads back unchanged."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

import xlsxwriter

from datasets.content import Content
from datasets.importing.headings import ANSWER, EXPLANATION
from datasets.sheets.apostrophes import MARK, MARK_HEADING, Cell, add_apostrophes, needs_apostrophe

# In xlsx, _x000D_ stands for a carriage return. XlsxWriter protects text that only looks like that,
# but not where a second escape shares its last underscore. A NUL, which import drops, breaks it up.
_OVERLAPPING_ESCAPE = re.compile(r"(?<=_)(?=x[0-9a-fA-F]{4}(?:_x[0-9a-fA-F]{4}|[\x00-\x1f\ufffe\uffff]))")


def content_headings(contents: Iterable[Content]) -> list[str]:
    """The columns that the longest of these conversations needs."""
    return _headings(max((len(content.follow_ups) for content in contents), default=0))


def content_cells(content: Content, headings: Sequence[str]) -> list[str]:
    """One cell for each of the headings that `content_headings` gave."""
    return content.parts + [""] * (len(headings) - len(content.parts))


def to_csv(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Writes CSV, with a column, `apostrophes_added`, if text had to be kept from running as a formula."""
    body = list(rows)
    risky = [any(map(needs_apostrophe, row)) for row in body]
    top = add_apostrophes(headings)
    if any(risky):
        top.append(MARK_HEADING)
        body = [_marked(row, len(headings), is_risky) for row, is_risky in zip(body, risky, strict=True)]
    text = io.StringIO()
    # Quoting all text keeps "a;=1+1" in one cell where a spreadsheet also splits at semicolons.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([top, *body])
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    return text.getvalue().encode("utf-8-sig")


def to_xlsx(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    return to_workbook({"Sheet1": [headings, *rows]})


def to_workbook(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> bytes:
    """Writes xlsx. Each sheet is given by its name, with its headings as its first row."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        # The text format stops Excel making a formula or a date of a cell once someone edits it.
        text = book.add_format({"num_format": "@"})
        bold = book.add_format({"num_format": "@", "bold": True})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                for position, cell in enumerate(row):
                    if isinstance(cell, str):
                        safe = _OVERLAPPING_ESCAPE.sub("\0", cell)
                        sheet.write_string(number, position, safe, text if number else bold)
                    elif cell is not None:
                        sheet.write_number(number, position, cell)
    return file.getvalue()


def _marked(row: Sequence[Cell], width: int, is_risky: bool) -> list[Cell]:
    padding = [None] * (width - len(row))
    return [*add_apostrophes(row), *padding, MARK] if is_risky else [*row, *padding, ""]


def _headings(turns: int) -> list[str]:
    pairs = (f"{part}_{turn}" for turn in range(1, turns + 1) for part in ("follow_up", "reply"))
    return [ANSWER, EXPLANATION, *pairs]
