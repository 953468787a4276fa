"""Why a sheet was refused, in words for the teacher who sent it."""


class SheetError(Exception):
    """Its text names the spreadsheet's own row, the value and the fix."""

    # What settles it on the command line. Pages leave this out.
    option = ""


class ColumnError(SheetError):
    """Settled by choosing a column in `Layout`."""


class SeveralSheetsError(SheetError):
    """Settled by passing one of `sheet_names` to `read_table`."""

    option = "--tab"
    sheet_names: tuple[str, ...] = ()


class HiddenRowsError(SheetError):
    """Settled by `Layout.hidden_rows`."""

    option = "--hidden-rows"


class DateError(SheetError):
    """Settled by `Layout.dates_as_fractions` or `Layout.dates_as_text`."""

    option = "--dates"


def quoted(value: str) -> str:
    return f"“{shortened(value)}”"


def shortened(value: str, length: int = 60) -> str:
    line = " ".join(value.split())
    return line if len(line) <= length else line[: length - 1] + "…"
