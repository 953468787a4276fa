"""What an ods file records of how its cells look, which calamine does not pass on."""

import re
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from datasets.sheets.appearance import Appearance, Run, text_with_powers
from datasets.sheets.cells import check_characters, check_size
from datasets.sheets.numbers import number_text

# What follows the last digit, such as " km/h" or "°".
_UNIT = re.compile(r"(?<=\d)\s?(?:[^\W\d]|°)\D*$")


def is_ods(archive: ZipFile) -> bool:
    return "content.xml" in archive.namelist()


def read_ods_appearances(archive: ZipFile) -> dict[str, Appearance]:
    """Each sheet's appearance, by name. Refuses an oversized sheet before its repeats are unfolded."""
    shifts: dict[str, str] = {}
    sheets = {}
    sheet = _Sheet(shifts)

    with archive.open("content.xml") as file:
        for _, element in iterparse(file):
            match _name(element.tag):
                case "style":
                    shifts[_attributes(element).get("name", "")] = _shift(element)
                case "table-row":
                    sheet.add_row(element)
                    element.clear()
                case "table":
                    sheets[_attributes(element).get("name", "")] = sheet.appearance
                    sheet = _Sheet(shifts)
    return sheets


class _Sheet:
    def __init__(self, shifts: dict[str, str]) -> None:
        self.shifts = shifts
        self.appearance = Appearance()
        self.next_row = 0
        self.filled_rows = 0
        self.width = 0
        self.characters = 0

    def add_row(self, row: Element) -> None:
        attributes = _attributes(row)
        rows = range(self.next_row, self.next_row + int(attributes.get("number-rows-repeated", 1)))
        self.next_row = rows.stop
        cells = list(_filled_cells(row))
        if not cells:
            return

        self.filled_rows += len(rows)
        self.width = max(self.width, cells[-1][0].stop)
        check_size(self.filled_rows, rows.stop, self.width)

        if attributes.get("visibility", "visible") != "visible":
            self.appearance.hidden_rows.update(rows)
        for columns, cell in cells:
            self._add_cell(cell, rows, columns)

    def _add_cell(self, cell: Element, rows: range, columns: range) -> None:
        runs: list[Run] = []
        for paragraph in cell.iterfind("{*}p"):
            runs += [("", "\n"), *self._runs(paragraph, "")]
        shown = "".join(text for _, text in runs[1:])
        self.characters += len(shown) * len(rows) * len(columns)
        check_characters(self.characters)

        attributes = _attributes(cell)
        if (spanned := int(attributes.get("number-rows-spanned", 1))) > 1:
            self.appearance.merged_to |= {(rows[0], column): rows[0] + spanned - 1 for column in columns}

        if "value" in attributes:
            text = _number(float(attributes["value"]), shown, attributes.get("value-type", ""))
        else:
            text = text_with_powers(runs[1:])
        if text:
            self.appearance.texts.update(dict.fromkeys(product(rows, columns), text))

    def _runs(self, element: Element, shift: str) -> Iterator[Run]:
        attributes = _attributes(element)
        shift = self.shifts.get(attributes.get("style-name", "")) or shift
        if _name(element.tag) == "s":
            spaces = int(attributes.get("c", 1))
            check_characters(spaces)
            yield "", " " * spaces
        elif _name(element.tag) in ("tab", "line-break"):
            yield "", "\t" if _name(element.tag) == "tab" else "\n"

        yield shift, element.text or ""
        for child in element:
            yield from self._runs(child, shift)
            yield shift, child.tail or ""


def _filled_cells(row: Element) -> Iterator[tuple[range, Element]]:
    columns = range(0)
    for cell in row:
        attributes = _attributes(cell)
        columns = range(columns.stop, columns.stop + int(attributes.get("number-columns-repeated", 1)))
        if "value-type" in attributes or any(cell.itertext()):
            yield columns, cell


def _number(value: float, shown: str, kind: str) -> str:
    """The number as it is shown, with its unit, but never rounded."""
    found = _UNIT.search(shown) if kind == "float" else None
    unit = found[0] if found else ""
    shown = shown.removesuffix(unit)
    if "/" in shown:
        return number_text(value, "# ?/?" if " " in shown.strip() else "?/?") + unit

    exact = number_text(value, "0%" if kind == "percentage" else "")
    return (shown if _digits(exact) and _digits(shown) == _digits(exact) else exact) + unit


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).strip("0")


def _shift(style: Element) -> str:
    """How a style sets its text: "struck", "super", "sub" or "". A position may also be a percentage."""
    properties = [_attributes(part) for part in style.iterfind("{*}text-properties")]
    if any(each.get("text-line-through-style", "none") != "none" for each in properties):
        return "struck"

    positions = (each.get("text-position") for each in properties)
    position = next(filter(None, positions), "0%")
    if position.startswith(("sub", "-")):
        return "sub"
    return "" if position.startswith("0%") else "super"


def _attributes(element: Element) -> dict[str, str]:
    return {_name(key): value for key, value in element.attrib.items()}


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]
