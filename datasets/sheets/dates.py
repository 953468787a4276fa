"""The dates that spreadsheets make of fractions, as they save them in a text file."""

import re

from datasets.sheets.cells import DateCell

# English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTH_NAMES = (
    "jan jän janv ene gen",
    "feb févr fev",
    "mar mär mrz mars mrt",
    "apr avr abr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug août ago",
    "sep sept set",
    "oct okt out ott",
    "nov",
    "dec dez déc dic",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_DAY = r"(0?[1-9]|[12]\d|3[01])"
_MONTH = rf"({'|'.join(_MONTHS)})\.?"
_DAY_AND_MONTH = re.compile(rf"{_DAY}(?:[-/]|\. ?){_MONTH}", re.IGNORECASE)
_MONTH_AND_YEAR = re.compile(rf"{_MONTH}[-/ ](\d\d)", re.IGNORECASE)
_YEAR_FIRST = re.compile(rf"20\d\d-(0[1-9]|1[0-2])-{_DAY}")
_YEAR_LAST = re.compile(rf"{_DAY}[./]{_DAY}[./]20\d\d")


def saved_date(cell: str) -> DateCell | None:
    """The date in a cell such as 3-Jan, 03. Apr, May-36 or 1/3/2026, or None for any other text."""
    if (match := _DAY_AND_MONTH.fullmatch(cell)) and (month := _MONTHS.get(match[2].casefold())):
        return DateCell.of(cell, month, day=int(match[1]))
    if (match := _MONTH_AND_YEAR.fullmatch(cell)) and (month := _MONTHS.get(match[1].casefold())):
        return DateCell.of(cell, month, year=int(match[2]))
    if match := _YEAR_FIRST.fullmatch(cell):
        return DateCell.of(cell, int(match[1]), day=int(match[2]))
    if match := _YEAR_LAST.fullmatch(cell):
        # Whichever comes first, day or month, the date is saved in the order in which it was typed.
        date = DateCell(cell)
        date.fractions = dict.fromkeys(("month/day", "day/month"), f"{int(match[1])}/{int(match[2])}")
        return date
    return None
