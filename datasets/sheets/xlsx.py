"""What an xlsx file records of how its cells were typed, which calamine does not pass on."""

import re
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from datasets.sheets.appearance import Appearance, Run, text_with_powers
from datasets.sheets.cells import MAX_COLUMNS, check_characters, check_size, column_letter

_SHARED_STRINGS = "xl/sharedStrings.xml"
_SHIFTS = {"superscript": "super", "subscript": "sub"}
_ESCAPE = re.compile(r"_x(00[0-9a-fA-F]{2})_")
_RANGE = re.compile(r"(?P<column>[A-Z]+)(?P<first_row>\d+):[A-Z]+(?P<last_row>\d+)")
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


def is_xlsx(archive: ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def read_xlsx_appearance(archive: ZipFile, sheet: str) -> Appearance:
    """Reads a sheet's appearance. Refuses an oversized one before calamine sets aside memory for it."""
    scan = _Scan(_number_formats(archive))
    if _SHARED_STRINGS in archive.namelist():
        scan.read(archive, _SHARED_STRINGS)
    scan.read(archive, _sheet_path(archive, sheet))
    return scan.appearance


class _Scan:
    def __init__(self, formats: dict[str, str]) -> None:
        self.formats = formats
        self.appearance = Appearance()
        # Each shared string's length, and its text if any of that is raised or lowered.
        self.shared: list[tuple[int, str]] = []

        self.cell: dict[str, str] = {}
        self.row = self.column = self.last_filled_row = -1
        self.filled_rows = self.width = self.characters = 0
        self.text: list[str] = []
        self.runs: list[Run] = []
        self.shift = ""

    def read(self, archive: ZipFile, path: str) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self.start
        parser.CharacterDataHandler = self.text.append
        parser.EndElementHandler = self.end
        with archive.open(path) as file:
            parser.ParseFile(file)

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.text.clear()
        match name.rpartition(":")[2]:
            case "c":
                self.cell = attributes
                letters = attributes.get("r", "").rstrip("0123456789")
                self.column = _positions().get(letters, MAX_COLUMNS) if letters else self.column + 1
            case "v" | "is":
                self.note_value()
            case "row":
                self.row = int(attributes.get("r", self.row + 2)) - 1
                self.column = -1
                if attributes.get("hidden") in ("1", "true"):
                    self.appearance.hidden_rows.add(self.row)
            case "mergeCell":
                self.note_merge(attributes.get("ref", ""))
            case "vertAlign":
                self.shift = self.shift or _SHIFTS.get(attributes.get("val", ""), "")
            case "strike" if attributes.get("val") not in ("0", "false"):
                self.shift = "struck"

    def end(self, name: str) -> None:
        match name.rpartition(":")[2]:
            case "v" if self.cell.get("t") == "s" and self.text:
                self.note_text(*self.shared[int("".join(self.text))])
            case "t":
                self.runs.append((self.shift, "".join(self.text)))
                self.shift = ""
            case "rPh":
                # A guide to pronunciation, which is no part of the text.
                self.runs.pop()
            case "si":
                self.shared.append(self.finish_string())
            case "is":
                self.note_text(*self.finish_string())
            case "f" if self.cell.get("t", "n") == "n":
                self.appearance.formulas[self.row, self.column] = "".join(self.text)

    def finish_string(self) -> tuple[int, str]:
        length = sum(len(text) for _, text in self.runs)
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text_with_powers(self.runs))
        self.runs.clear()
        return length, text

    def note_text(self, length: int, with_powers: str) -> None:
        self.characters += length
        check_characters(self.characters)
        if with_powers:
            self.appearance.texts[self.row, self.column] = with_powers

    def note_merge(self, cells: str) -> None:
        if (merged := _RANGE.fullmatch(cells)) and merged["column"] in _positions():
            first = (int(merged["first_row"]) - 1, _positions()[merged["column"]])
            self.appearance.merged_to[first] = int(merged["last_row"]) - 1

    def note_value(self) -> None:
        # A formula filled down a column gives text cells that show nothing, so those are not counted.
        kind = self.cell.get("t", "n")
        if self.row != self.last_filled_row or self.column >= self.width:
            self.filled_rows += self.row != self.last_filled_row and kind != "str"
            self.last_filled_row = self.row
            self.width = max(self.width, self.column + 1)
            check_size(self.filled_rows, self.row + 1, self.width)
        if kind == "n" and (number_format := self.formats.get(self.cell.get("s", "0"))):
            self.appearance.number_formats[self.row, self.column] = number_format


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
