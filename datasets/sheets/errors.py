"""Why a sheet was refused, in words for the teacher who sent it."""

from collections.abc import Sequence


class SheetError(Exception):
    """Its text names the spreadsheet's own row, the value and the fix."""


class SeveralSheetsError(SheetError):
    """Settled by passing one of `sheet_names` to `read_table`."""

    def __init__(self, sheet_names: Sequence[str]) -> None:
        self.sheet_names = tuple(sheet_names)
        super().__init__(
            f"More than one sheet could hold the responses: {', '.join(map(quoted, sheet_names))}. "
            "Choose a sheet, or put all the responses on one."
        )


class DateError(SheetError):
    """Settled by `Layout.dates_as_fractions` or `Layout.dates_as_text`."""


def quoted(value: str) -> str:
    return f"“{shortened(value)}”"


def shortened(value: str, length: int = 60) -> str:
    line = " ".join(value.split())
    return line if len(line) <= length else line[: length - 1] + "…"
