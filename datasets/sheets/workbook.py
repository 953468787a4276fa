"""Rows from xlsx, xls and ods workbooks."""

import datetime
import io
from decimal import Decimal

from python_calamine import CalamineWorkbook, CellError

from datasets.sheets.cells import DateCell, ErrorCell, Row, filled_rows, storable

MAX_UNPACKED_BYTES = 200 * 1024 * 1024


def read_workbook(data: bytes) -> dict[str, list[Row]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return {
        name: filled_rows(
            [_text(value) for value in values]
            for values in book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True
            )
        )
        for name in book.sheet_names
    }


def _text(value: object) -> str:
    match value:
        case str():
            return storable(value)
        case bool():
            return str(value).upper()
        case int() | float():
            return f"{Decimal(f'{value:.15g}'):f}"
        case CellError():
            return ErrorCell(value.value)
        case datetime.date():
            return DateCell.of(str(value), value.month, value.day)
    return DateCell.of(str(value))
