"""Why a sheet was refused, in words for the teacher who sent it."""

from cdp.refusal import Refusal


class SheetError(Refusal):
    """Refuses a sheet, naming the spreadsheet's own row, the value and the fix."""

    code = "bad_sheet"
    # What settles it on the command line. Pages leave this out.
    option = ""

    def __init__(self, message: str) -> None:
        super().__init__(message, self.code)


class ColumnError(SheetError):
    """A column is in doubt. Settled by choosing one in `Layout`."""

    code = "unclear_column"


class SeveralSheetsError(SheetError):
    """Several sheets hold responses. Settled by passing one of `sheet_names` to `read_table`."""

    code = "several_sheets"
    option = "--tab"
    sheet_names: tuple[str, ...] = ()


class HiddenRowsError(SheetError):
    """Some rows are hidden. Settled by `Layout.hidden_rows`."""

    code = "hidden_rows"
    option = "--hidden-rows"


class DateError(SheetError):
    """A cell was turned into a date. Settled by `Layout.dates_as_fractions` or `Layout.dates_as_text`."""

    code = "unclear_dates"
    option = "--dates"


def quoted(value: str) -> str:
    return f"“{shortened(value)}”"


def shortened(value: str, length: int = 60) -> str:
    line = " ".join(value.split())
    return line if len(line) <= length else line[: length - 1] + "…"
