"""Rows from xlsx, xls and ods workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from datasets.sheets.cells import DateCell, ErrorCell, Row, check_size, filled_rows, storable
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.numbers import number_text
from datasets.sheets.xlsx import Typing, is_xlsx, read_typing

MAX_UNPACKED_BYTES = 200 * 1024 * 1024
_ZIP_START = b"PK\x03\x04"
WORKBOOK_STARTS = (_ZIP_START, b"\xd0\xcf\x11\xe0")

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError),
    *(EOFError, LookupError, OSError, OverflowError, RuntimeError, ValueError),
)
_REFERENCE_OR_FUNCTION = re.compile(r"[A-Z]\$?\d|[A-Z]{2}\(|\w\[")


class Workbook:
    """Sheets are read one at a time, so that only the chosen one is held in memory."""

    def __init__(self, data: bytes) -> None:
        try:
            archive = _checked_archive(data) if data.startswith(_ZIP_START) else None
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise SheetError("The workbook is locked with a password. Save a copy without one.") from error
        except _DAMAGE as error:
            raise _unreadable() from error
        self._xlsx = archive if archive and is_xlsx(archive) else None
        self.sheet_names = tuple(
            sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        )

    def rows(self, sheet: str) -> list[Row]:
        if sheet not in self.sheet_names:
            names = ", ".join(map(quoted, self.sheet_names))
            raise SheetError(f"The workbook has no sheet called {quoted(sheet)}. Choose one of {names}.")
        try:
            return filled_rows(self._grid(sheet))
        except _DAMAGE as error:
            raise _unreadable() from error

    def _grid(self, name: str) -> Iterator[list[str]]:
        typing = read_typing(self._xlsx, name) if self._xlsx else {}
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        check_size(0, last_row + 1, last_column + 1)
        grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        for row in range(len(grid)):
            yield [_text(value, typing.get((row, column))) for column, value in enumerate(grid[row])]


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise SheetError(
            f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. "
            "Copy the responses into a new workbook, or save their sheet as CSV."
        )
    # The sizes above are only what the file claims; a part that is really larger fails its checksum.
    if archive.testzip():
        raise _unreadable()
    return archive


def _unreadable() -> SheetError:
    return SheetError(
        "This file is damaged or is not a spreadsheet. Open it and save it again as CSV, xlsx, xls or ods."
    )


def _text(value: object, typing: Typing | None) -> str:
    # A student's "=2+3" is what they wrote, whereas a teacher's =SUM(D2:F2) stands for its result.
    if typing and typing.formula and (value == "" or not _REFERENCE_OR_FUNCTION.search(typing.formula)):
        return storable(f"={typing.formula}")
    match value:
        case str():
            return storable(value)
        case bool():
            return str(value).upper()
        case int() | float():
            return number_text(value, typing.number_format if typing else "")
        case CellError():
            return ErrorCell(value.value)
        case datetime.date():
            # 5/36 can be no day of the year, so it is stored as 1 May 1936 and shown without the day.
            shown = typing.number_format.casefold() if typing else ""
            if value.day == 1 and (value.year < 2000 or ("y" in shown and "d" not in shown)):
                return DateCell.of(str(value), value.month, year=value.year)
            return DateCell.of(str(value), value.month, day=value.day)
    return DateCell.of(re.sub(r"^0(?=\d)|(?<=:\d\d):00$", "", str(value)))
