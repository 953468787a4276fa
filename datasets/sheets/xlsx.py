"""What an xlsx file records of how its cells were typed, which calamine does not pass on."""

from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from datasets.sheets.cells import MAX_COLUMNS, check_size, column_letter

_BUILT_IN_FORMATS = {
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    "12": "# ?/?",
    "13": "# ??/??",
    "17": "mmm-yy",
}


class Typing(NamedTuple):
    number_format: str = ""
    formula: str = ""


def is_xlsx(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def read_typing(archive: ZipFile, sheet: str) -> dict[tuple[int, int], Typing]:
    """The format and formula of each number cell that has either, by row and column from 0.

    Refuses an oversized sheet as soon as it shows, before calamine would set aside memory for all of it.
    """
    scan = _Scan(_number_formats(archive))
    with archive.open(_sheet_path(archive, sheet)) as file:
        scan.parser.ParseFile(file)
    return scan.typing


class _Scan:
    def __init__(self, formats: dict[str, str]) -> None:
        self.formats = formats
        self.typing: dict[tuple[int, int], Typing] = {}
        self.cell: dict[str, str] = {}
        self.row = self.column = self.last_filled_row = -1
        self.filled_rows = self.width = 0
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.parser.CharacterDataHandler = None
        match name.rpartition(":")[2]:
            case "c":
                self.cell = attributes
                letters = attributes.get("r", "").rstrip("0123456789")
                self.column = _positions().get(letters, MAX_COLUMNS) if letters else self.column + 1
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 2)) - 1, -1
            case "v" | "is":
                self.note_value()
            case "f" if self.cell.get("t", "n") == "n":
                self.parser.CharacterDataHandler = self.note_formula

    def note_value(self) -> None:
        # A formula filled down a column gives text cells that show nothing, so those are not counted.
        kind = self.cell.get("t", "n")
        if self.row != self.last_filled_row or self.column >= self.width:
            self.filled_rows += self.row != self.last_filled_row and kind != "str"
            self.last_filled_row, self.width = self.row, max(self.width, self.column + 1)
            check_size(self.filled_rows, self.row + 1, self.width)
        if kind == "n" and (number_format := self.formats.get(self.cell.get("s", "0"))):
            place = self.row, self.column
            self.typing[place] = self.typing.get(place, Typing())._replace(number_format=number_format)

    def note_formula(self, text: str) -> None:
        place = self.row, self.column
        self.typing[place] = Typing(formula=self.typing.get(place, Typing()).formula + text)


@cache
def _positions() -> dict[str, int]:
    return {column_letter(position): position for position in range(MAX_COLUMNS)}


def _sheet_path(archive: ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    attributes = {sheet.get("name"): sheet.attrib for sheet in sheets}[name]
    [link_id] = (value for key, value in attributes.items() if key.endswith("}id"))
    target = {link.get("Id"): link.attrib["Target"] for link in links}[link_id]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _number_formats(archive: ZipFile) -> dict[str, str]:
    """The format of each cell style, by the number that cells refer to it with."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {code.get("numFmtId", ""): code.get("formatCode", "") for code in custom}
    return {
        str(index): codes.get(style.get("numFmtId", ""), "")
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }
