"""From an uploaded file to one sheet's rows of text, whatever the format."""

from dataclasses import dataclass
from functools import partial

from cdp.text.decoding import ENCODINGS, detect_encoding
from datasets.importing.headings import ANSWER, EXPLANATION, RESPONSE, find_heading_row, read_heading
from datasets.importing.labels import is_label_word
from datasets.sheets.apostrophes import remove_apostrophes
from datasets.sheets.cells import Row
from datasets.sheets.contained import run_contained
from datasets.sheets.delimited import read_delimited
from datasets.sheets.errors import SeveralSheetsError, SheetError, quoted
from datasets.sheets.workbook import WORKBOOK_STARTS, Workbook

MAX_UPLOAD_BYTES = 20 * 1024 * 1024
_MAX_TEXT_RATIO = 1_000

_OTHER_DOCUMENT_STARTS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b", b"{\\rtf", b"<?xml")
_BARE_VALUES = (
    "This kind of workbook gives only bare values: 50% is read as 0.5 and 10² as 102, and hidden rows "
    "are read like any other. If it has any of these, save it as xlsx and use that instead."
)


@dataclass(frozen=True)
class Table:
    """A sheet's filled rows. A text file has no `sheet` and no `sheet_names`."""

    rows: list[Row]
    sheet: str = ""
    sheet_names: tuple[str, ...] = ()
    hidden_rows: frozenset[int] = frozenset()
    # What the reader had to guess or could not see, for whoever sent the file.
    warning: str = ""

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)


def read_table(data: bytes, sheet: str = "", encoding: str = "") -> Table:
    """Read the named sheet, or else the one that holds responses. The content decides the format."""
    _check_file(data)
    if not data.startswith(WORKBOOK_STARTS):
        return _read_text(data, encoding)
    return run_contained(partial(_read_workbook, data, sheet), cpu_seconds=_cpu_seconds(data))


def read_tables(data: bytes, encoding: str = "") -> list[Table]:
    """Every visible sheet that holds anything. `encoding` is for a text file that is not in Unicode."""
    _check_file(data)
    if data.startswith(WORKBOOK_STARTS):
        return run_contained(partial(_read_every_sheet, data), cpu_seconds=_cpu_seconds(data))
    table = _read_text(data, "" if encoding and detect_encoding(data).startswith("utf") else encoding)
    return [table] if table.rows else []


def _check_file(data: bytes) -> None:
    if len(data) > MAX_UPLOAD_BYTES:
        raise SheetError(
            f"The file is larger than {MAX_UPLOAD_BYTES // 2**20} MB. Split it into smaller files."
        )
    if data.startswith(_OTHER_DOCUMENT_STARTS):
        raise SheetError("This file is not a spreadsheet. Send a CSV, xlsx, xls or ods file.")


def _cpu_seconds(data: bytes) -> int:
    # A small file that takes long is unfolding, whereas a large one may just be large.
    return min(3 + len(data) // 100_000, 60)


def _read_text(data: bytes, chosen_encoding: str) -> Table:
    encoding = chosen_encoding or detect_encoding(data)
    rows = remove_apostrophes(read_delimited(data, encoding))
    if chosen_encoding or data.isascii() or encoding.startswith("utf"):
        return Table(rows)
    warning = (
        f"The file does not say its encoding, and was read as {ENCODINGS.get(encoding, encoding)}. "
        "If accents or signs look wrong, choose another in the import preview or with --encoding."
    )
    return Table(rows, warning=warning)


def _read_workbook(data: bytes, sheet: str) -> Table:
    book = Workbook(data)
    table = _read_sheet(book, sheet) if sheet else _sheet_with_responses(book)
    _refuse_repeats(table.rows, data)
    return table


def _read_every_sheet(data: bytes) -> list[Table]:
    tables = _filled_sheets(Workbook(data))
    _refuse_repeats([row for table in tables for row in table.rows], data)
    return tables


def _filled_sheets(book: Workbook) -> list[Table]:
    visible = (_read_sheet(book, name) for name in book.sheet_names if name not in book.hidden_names)
    return [table for table in visible if table.rows]


def _refuse_repeats(rows: list[Row], data: bytes) -> None:
    if sum(len(cell) for row in rows for cell in row.cells) > _MAX_TEXT_RATIO * len(data):
        raise SheetError(
            f"The sheet's text is over {_MAX_TEXT_RATIO:,} times the size of its file, so it is nearly all "
            "repeats. Delete the repeated cells, or save the sheet as CSV."
        )


def _read_sheet(book: Workbook, name: str) -> Table:
    rows, hidden_rows = book.rows(name)
    warning = _BARE_VALUES if book.gives_bare_values else ""
    return Table(remove_apostrophes(rows), name, book.sheet_names, hidden_rows, warning)


def _sheet_with_responses(book: Workbook) -> Table:
    """The one visible sheet that holds responses, or failing that the one that holds anything."""
    filled = _filled_sheets(book)
    likely = [table for table in filled if _holds_responses(table.rows)]
    if not likely:
        for name in book.hidden_names:
            if _holds_responses(_read_sheet(book, name).rows):
                raise _which_sheet(
                    f"The sheet {quoted(name)} is hidden. Unhide it, or choose it", book.sheet_names
                )

    tables = likely or filled
    if not tables:
        raise SheetError("The file has no responses: every visible sheet is empty.")
    if len(tables) > 1:
        names = tuple(table.sheet for table in tables)
        listed = ", ".join(map(quoted, names))
        raise _which_sheet(f"More than one sheet could hold the responses: {listed}. Choose one", names)
    return tables[0]


def _which_sheet(question: str, names: tuple[str, ...]) -> SeveralSheetsError:
    error = SeveralSheetsError(f"{question} in the import preview.")
    error.sheet_names = names
    return error


def _holds_responses(rows: list[Row]) -> bool:
    headings = find_heading_row(rows)
    if headings is None:
        # A second class's sheet may have been filled in without copying the headings over.
        return sum(any(map(is_label_word, row.cells[1:])) for row in rows) * 2 > len(rows)
    roles = {read_heading(cell).role for cell in headings.cells}
    return headings is not rows[-1] and not roles.isdisjoint((ANSWER, EXPLANATION, RESPONSE))
