"""From an uploaded file to one sheet's rows of text, whatever the format."""

from dataclasses import dataclass

from datasets.sheets.apostrophes import remove_apostrophes
from datasets.sheets.cells import Row
from datasets.sheets.delimited import read_delimited
from datasets.sheets.errors import SeveralSheetsError, SheetError, quoted
from datasets.sheets.headings import ANSWER, EXPLANATION, RESPONSE, find_heading_row, read_heading
from datasets.sheets.workbook import read_workbook

MAX_UPLOAD_BYTES = 20 * 1024 * 1024

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_DOCUMENT_STARTS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"{\\rtf", b"<?xml")


@dataclass(frozen=True)
class Table:
    """A sheet's filled rows. A text file has no `sheet` and no `sheet_names`."""

    rows: list[Row]
    sheet: str = ""
    sheet_names: tuple[str, ...] = ()


def read_table(data: bytes, sheet: str = "") -> Table:
    """Read the named sheet, or else the one that holds responses. The content decides the format."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise SheetError(
            f"The file is larger than {MAX_UPLOAD_BYTES // 2**20} MB. Split it into smaller files."
        )
    if data.startswith(_OTHER_DOCUMENT_STARTS):
        raise SheetError("This file is not a spreadsheet. Send a CSV, xlsx, xls or ods file.")
    if data.startswith(_WORKBOOK_STARTS):
        sheets = read_workbook(data)
        sheet = sheet or _sheet_with_responses(sheets)
        if sheet not in sheets:
            names = ", ".join(map(quoted, sheets))
            raise SheetError(f"The workbook has no sheet called {quoted(sheet)}. Choose one of {names}.")
        return Table(remove_apostrophes(sheets[sheet]), sheet, tuple(sheets))
    return Table(remove_apostrophes(read_delimited(data)))


def _sheet_with_responses(sheets: dict[str, list[Row]]) -> str:
    filled = [name for name, rows in sheets.items() if rows]
    candidates = [name for name in filled if _holds_responses(sheets[name])] or filled
    if len(candidates) > 1:
        raise SeveralSheetsError(candidates)
    if not candidates:
        raise SheetError("The file has no responses: every sheet is empty.")
    return candidates[0]


def _holds_responses(rows: list[Row]) -> bool:
    headings = find_heading_row(rows)
    if headings is None or headings is rows[-1]:
        return False
    return any(read_heading(cell).role in (ANSWER, EXPLANATION, RESPONSE) for cell in headings.cells)
