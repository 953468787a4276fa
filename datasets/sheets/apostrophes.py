"""The apostrophe that keeps exported text from running as a formula, and its removal on import.

Students begin sentences with apostrophes too, so none is removed on sight. An export that adds any
says so in a last column, and only the rows marked there have theirs taken off.
"""

import re
from collections.abc import Sequence

from datasets.sheets.cells import Row
from datasets.sheets.delimited import looks_damaged

MARK_HEADING = "apostrophes_added"
MARK = "yes"

# Spreadsheets skip leading space, and some accept the full-width signs.
_FORMULA = re.compile(r"[\t\r\n]|[\s\0\ufeff]*[-=+@－＝＋＠]")

Cell = str | int | float | None


def needs_apostrophe(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return False
    return bool(_FORMULA.match(cell)) or looks_damaged(cell)


def add_apostrophes(cells: Sequence[Cell]) -> list[Cell]:
    """Keeps text from running as a formula. A leading apostrophe gets a second, so one can always go."""
    return [
        f"'{cell}" if needs_apostrophe(cell) or (isinstance(cell, str) and cell.startswith("'")) else cell
        for cell in cells
    ]


def remove_apostrophes(rows: list[Row]) -> list[Row]:
    position = None
    restored = []
    for row in rows:
        if position is None and MARK_HEADING in row.cells:
            position = row.cells.index(MARK_HEADING)
        if row.cell(position) == MARK:
            row = Row(row.number, [cell[1:] if cell.startswith("'") else cell for cell in row.cells])
        restored.append(row)
    return restored
