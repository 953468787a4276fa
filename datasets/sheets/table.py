"""From an uploaded file to one sheet's rows of text, whatever the format."""

from dataclasses import dataclass

from datasets.sheets.apostrophes import remove_apostrophes
from datasets.sheets.cells import Row
from datasets.sheets.delimited import read_delimited
from datasets.sheets.errors import SeveralSheetsError, SheetError
from datasets.sheets.headings import ANSWER, EXPLANATION, RESPONSE, find_heading_row, read_heading
from datasets.sheets.labels import is_label_word
from datasets.sheets.workbook import WORKBOOK_STARTS, Workbook

MAX_UPLOAD_BYTES = 20 * 1024 * 1024

_OTHER_DOCUMENT_STARTS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"{\\rtf", b"<?xml")


@dataclass(frozen=True)
class Table:
    """A sheet's filled rows. A text file has no `sheet` and no `sheet_names`."""

    rows: list[Row]
    sheet: str = ""
    sheet_names: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)


def read_table(data: bytes, sheet: str = "") -> Table:
    """Read the named sheet, or else the one that holds responses. The content decides the format."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise SheetError(
            f"The file is larger than {MAX_UPLOAD_BYTES // 2**20} MB. Split it into smaller files."
        )
    if data.startswith(_OTHER_DOCUMENT_STARTS):
        raise SheetError("This file is not a spreadsheet. Send a CSV, xlsx, xls or ods file.")
    if not data.startswith(WORKBOOK_STARTS):
        return Table(remove_apostrophes(read_delimited(data)))
    book = Workbook(data)
    sheet, rows = (sheet, book.rows(sheet)) if sheet else _sheet_with_responses(book)
    return Table(remove_apostrophes(rows), sheet, book.sheet_names)


def _sheet_with_responses(book: Workbook) -> tuple[str, list[Row]]:
    best: list[str] = []
    best_claim, best_rows = 0, []
    for name in book.sheet_names:
        rows = book.rows(name)
        claim = bool(rows) + _holds_responses(rows)
        if claim > best_claim:
            best, best_claim, best_rows = [name], claim, rows
        elif rows and claim == best_claim:
            best.append(name)
    if len(best) > 1:
        raise SeveralSheetsError(best)
    if not best:
        raise SheetError("The file has no responses: every sheet is empty.")
    return best[0], best_rows


def _holds_responses(rows: list[Row]) -> bool:
    headings = find_heading_row(rows)
    if headings is None:
        # A second class's sheet may have been filled in without copying the headings over.
        return sum(any(map(is_label_word, row.cells[1:])) for row in rows) * 2 > len(rows)
    roles = {read_heading(cell).role for cell in headings.cells}
    return headings is not rows[-1] and not roles.isdisjoint((ANSWER, EXPLANATION, RESPONSE))
