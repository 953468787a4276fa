"""Rows from xlsx, xls and ods workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from datasets.sheets.appearance import Appearance, Place, fill_merged
from datasets.sheets.cells import DateCell, ErrorCell, Row, check_size, filled_rows, storable
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.numbers import number_text
from datasets.sheets.ods import is_ods, read_ods_appearances
from datasets.sheets.xlsx import is_xlsx, read_xlsx_appearance

MAX_UNPACKED_BYTES = 200 * 1024 * 1024
# The parts that hold no cells are read whole, which takes some twenty times their size.
_MAX_OUTLINE_BYTES = 15 * 1024 * 1024
_OUTLINE_PARTS = ("xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels")
_ZIP_START = b"PK\x03\x04"
WORKBOOK_STARTS = (_ZIP_START, b"\xd0\xcf\x11\xe0")

_DAMAGE = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError),
    *(EOFError, LookupError, OSError, OverflowError, RuntimeError, ValueError),
)
_REFERENCE_OR_FUNCTION = re.compile(r"[A-Z]\$?\d|[A-Z]{2}\(|\w\[")


class Workbook:
    """Reads a workbook's sheets one at a time, so that only the chosen one is held in memory."""

    def __init__(self, data: bytes) -> None:
        try:
            archive = _checked_archive(data) if data.startswith(_ZIP_START) else None
            self._ods = read_ods_appearances(archive) if archive and is_ods(archive) else {}
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except PasswordError as error:
            raise SheetError("The workbook is locked with a password. Save a copy without one.") from error
        except _DAMAGE as error:
            raise _unreadable() from error
        self._xlsx = archive if archive and is_xlsx(archive) else None
        self.gives_bare_values = not (self._xlsx or self._ods)

        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheet_names = tuple(sheet.name for sheet in sheets)
        self.hidden_names = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]

    def rows(self, sheet: str) -> tuple[list[Row], frozenset[int]]:
        """The sheet's filled rows, and the numbers of those that are hidden."""
        if sheet not in self.sheet_names:
            names = ", ".join(map(quoted, self.sheet_names))
            raise SheetError(f"The workbook has no sheet called {quoted(sheet)}. Choose one of {names}.")
        try:
            appearance = self._appearance(sheet)
            rows = filled_rows(self._grid(sheet, appearance))
        except _DAMAGE as error:
            raise _unreadable() from error
        return rows, frozenset(row.number for row in rows if row.number - 1 in appearance.hidden_rows)

    def _appearance(self, name: str) -> Appearance:
        return read_xlsx_appearance(self._xlsx, name) if self._xlsx else self._ods.get(name, Appearance())

    def _grid(self, name: str, appearance: Appearance) -> Iterator[list[str]]:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=self.gives_bare_values)
        last_row, last_column = sheet.end or (0, 0)
        check_size(0, last_row + 1, last_column + 1)
        if self.gives_bare_values:
            appearance.merged_to = {first: last[0] for first, last in sheet.merged_cell_ranges}

        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = (
            [_text(value, (row, column), appearance) for column, value in enumerate(values[row])]
            for row in range(len(values))
        )
        return fill_merged(grid, appearance.merged_to) if appearance.merged_to else grid


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise SheetError(
            f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB. "
            "Copy the responses into a new workbook, or save their sheet as CSV."
        )
    for member in archive.infolist():
        if member.filename in _OUTLINE_PARTS and member.file_size > _MAX_OUTLINE_BYTES:
            raise SheetError(
                f"The workbook has more than {_MAX_OUTLINE_BYTES // 2**20} MB of styles or names. "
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


def _text(value: object, place: Place, appearance: Appearance) -> str:
    if place in appearance.texts:
        return storable(appearance.texts[place])

    # A student's "=2+3" is what they wrote, whereas a teacher's =SUM(D2:F2) stands for its result.
    formula = appearance.formulas.get(place)
    if formula and (value == "" or not _REFERENCE_OR_FUNCTION.search(formula)):
        return storable(f"={formula}")

    match value:
        case str():
            return storable(value)
        case bool():
            return str(value).upper()
        case int() | float():
            return number_text(value, appearance.number_formats.get(place, ""))
        case CellError():
            return ErrorCell(value.value)
        case datetime.date():
            # 5/36 can be no day of the year, so it is stored as 1 May 1936 and shown without the day.
            shown = appearance.number_formats.get(place, "").casefold()
            if value.day == 1 and (value.year < 2000 or ("y" in shown and "d" not in shown)):
                return DateCell.of(str(value), value.month, year=value.year)
            return DateCell.of(str(value), value.month, day=value.day)
    return DateCell.of(re.sub(r"^0(?=\d)|(?<=:\d\d):00$", "", str(value)))
