"""Reading a sheet with an item on each row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from cdp.text.languages import language_named
from cdp.transfer.bank.rubrics import split_rubric
from datasets.content import digest
from datasets.importing.headings import words
from datasets.importing.layout import body_rows, heading_row
from datasets.importing.responses import refuse_hidden_rows
from datasets.sheets.cells import MAX_HEADING_ROWS, DateCell, ErrorCell, Row, column_letter
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.table import Table
from items.asking import asks_for_named
from items.forms import ItemForm
from items.models import (
    DESCRIBING_FIELDS,
    MAX_ID_CHARACTERS,
    MAX_TAG_CHARACTERS,
    MOST_TAGS,
    TEXT_FIELDS,
    Item,
)

MOST_ITEMS = 2000

_ITEM = "(?:item|question|problem|task)"
# Each part's name on the page, and the headings that it goes by, without their spaces. The surest is first.
ITEM_PARTS = {
    "id": ("Item's id", rf"{_ITEM}(?:id|code|key|number|no|ref)", "q?id|identifier|code|item|no|number"),
    "problem": ("Problem", rf"problem|prompt|stem|{_ITEM}(?:text|stem|prompt|statement)", "question|task"),
    "answer": (
        "Answer",
        "(?:reference|correct|model|expected|sample|right|exemplar)answers?|answerkey",
        "answers?|solution|key",
    ),
    "rubric": (
        "Rubric or criteria",
        "(?:scoring|marking|grading|success)?(?:rubrics?|criteria|criterion)",
        "mark(?:ing)?scheme|scoringguide",
    ),
    "guidance": ("Guidance", "guidance|(?:scoring|marking|scorer)notes?"),
    "title": ("Title", rf"{_ITEM}?title|{_ITEM}name", "name"),
    "standard_code": ("Standard", "standard(?:s|code)?|ccss"),
    "grade": ("Grade", "grade(?:level)?|year(?:group)?"),
    "figure_description": ("What the figure shows", "figuredescription|alttext"),
    "language": ("Language", rf"{_ITEM}?(?:language|lang|locale)|idioma"),
    "asks_for": ("Students write", "asksfor|studentswrite"),
    "tags": ("Tags", "tags?"),
}
_ONE_CRITERION = re.compile(r"criteri(?:on|a) (\d{1,2})")
_ON_ONE_LINE = ("id", "title", "standard_code", "grade")


@dataclass(frozen=True)
class ItemLayout:
    header_row: int
    # By the keys of ITEM_PARTS. Columns count from 0.
    positions: Mapping[str, int]
    # The columns that hold one criterion each, in order.
    criteria: tuple[int, ...]
    hidden_rows: str = ""


@dataclass(frozen=True)
class SheetItem:
    row: int
    external_id: str
    # Those of DESCRIBING_FIELDS that the row fills in.
    texts: dict[str, str]
    criteria: list[str]
    guidance: str
    tags: list[str]


def guess_item_layout(table: Table) -> ItemLayout:
    top = table.rows[:MAX_HEADING_ROWS]
    headings = max(top, key=lambda row: (len(_positions(row)), sum(map(bool, row.cells)) > 1))
    numbered = [
        (int(match[1]), position)
        for position, cell in enumerate(headings.cells)
        if (match := _ONE_CRITERION.fullmatch(words(cell)))
    ]
    return ItemLayout(headings.number, _positions(headings), tuple(at for _, at in sorted(numbered)))


def _positions(headings: Row) -> dict[str, int]:
    spellings = [words(cell).replace(" ", "") for cell in headings.cells]
    found = {}
    for part, (_, *names) in ITEM_PARTS.items():
        matches = (at for name in names for at, each in enumerate(spellings) if re.fullmatch(name, each))
        if (position := next(matches, None)) is not None:
            found[part] = position
    return found


def read_items(table: Table, layout: ItemLayout) -> tuple[list[SheetItem], list[str]]:
    """The sheet's items, and what is wrong with each row that gives none."""
    rows = _item_rows(table, layout)
    headings = heading_row(table, layout.header_row)

    items: dict[str, SheetItem] = {}
    faults = []
    for row in rows:
        try:
            item = _item(row, headings, layout, is_text_file=not table.sheet)
        except SheetError as fault:
            faults.append(str(fault))
            continue
        first = items.setdefault(item.external_id, item)
        if first is not item:
            same = f"the id {quoted(item.external_id)}" if "id" in layout.positions else "the same problem"
            faults.append(f"Row {item.row} has {same}, as row {first.row} does. Give each item its own id.")
    return list(items.values()), faults


def _item_rows(table: Table, layout: ItemLayout) -> list[Row]:
    if "problem" not in layout.positions:
        raise SheetError("It is not clear which column holds the problems. Choose it below.")
    chosen = list(layout.positions.values())
    if twice := next((column_letter(at) for at in chosen if chosen.count(at) > 1), ""):
        raise SheetError(f"You chose column {twice} more than once. Choose a column for each part.")

    rows = body_rows(table, layout.header_row)
    if not layout.hidden_rows:
        refuse_hidden_rows(table, rows, "say below what to do")
    if layout.hidden_rows == "skip":
        rows = [row for row in rows if row.number not in table.hidden_rows]
    if not rows:
        raise SheetError("It has no items. Put one on each row, under the headings.")
    if len(rows) > MOST_ITEMS:
        raise SheetError(f"It has more than {MOST_ITEMS:,} items. Split it into smaller files.")
    return rows


def _item(row: Row, headings: Row, layout: ItemLayout, *, is_text_file: bool) -> SheetItem:
    if is_text_file and (extra := " ".join(row.cells[len(headings.cells) :]).strip()):
        raise SheetError(
            f"Row {row.number} has more cells than there are headings, and ends {quoted(extra)}. "
            "Put quotation marks round text that holds a comma or semicolon."
        )

    cells = {part: _text(row, position, part) for part, position in layout.positions.items()}
    if not cells["problem"]:
        raise SheetError(f"Row {row.number} has no problem. Write one, or delete the row.")
    if cells.get("id") == "":
        raise SheetError(f"Row {row.number} has no id. Give it one, or delete the row.")
    if cells.get("language"):
        cells["language"] = _language(row, cells["language"])
    if cells.get("asks_for"):
        cells["asks_for"] = _asks_for(row, cells["asks_for"])

    # Not stripped, since the first line's indent says which lines are nested.
    rubric = split_rubric(row.cell(layout.positions.get("rubric")))
    free = (at for at in layout.criteria if at not in layout.positions.values())
    in_columns = [_text(row, position, "criterion") for position in free]
    return SheetItem(
        row.number,
        cells.get("id") or f"item-{digest(cells['problem'])[:8]}",
        {name: cells[name] for name in DESCRIBING_FIELDS if cells.get(name)},
        [*filter(None, in_columns), *rubric.criteria],
        "\n".join(filter(None, [cells.get("guidance"), *rubric.notes])),
        _tags(row, cells.get("tags", "")),
    )


def _text(row: Row, position: int, part: str) -> str:
    cell = row.cell(position)
    place = f"Row {row.number}, column {column_letter(position)},"
    if isinstance(cell, ErrorCell | DateCell):
        mistaken_for = "a date" if isinstance(cell, DateCell) else "a formula"
        raise SheetError(
            f"{place} holds {quoted(cell)}: the spreadsheet probably took what was typed for {mistaken_for}. "
            "Format the column as text and type it again."
        )

    text = " ".join(cell.split()) if part in _ON_ONE_LINE else cell.strip()
    limit = _limits().get(part)
    if limit and len(text) > limit:
        raise SheetError(f"{place} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    return text


@cache
def _limits() -> dict[str, int]:
    """The most characters in each part, so that the item's own form can save whatever was imported."""
    fields = ItemForm(None, None, Item()).fields
    limits = {name: getattr(fields[name], "max_length", 0) for name in TEXT_FIELDS}
    return limits | {"id": MAX_ID_CHARACTERS, "rubric": 40_000}


def _language(row: Row, cell: str) -> str:
    if language := language_named(cell):
        return language
    raise SheetError(f"Row {row.number} has the language {quoted(cell)}. Write English or Spanish.")


def _asks_for(row: Row, cell: str) -> str:
    if asks_for := asks_for_named(cell):
        return asks_for
    raise SheetError(f"Row {row.number} asks for {quoted(cell)}. Write “answer first” or “explanation only”.")


def _tags(row: Row, cell: str) -> list[str]:
    tags = list(dict.fromkeys(filter(None, (" ".join(tag.split()) for tag in re.split(r"[,\n]", cell)))))
    if len(tags) > MOST_TAGS or any(len(tag) > MAX_TAG_CHARACTERS for tag in tags):
        raise SheetError(
            f"Row {row.number} has the tags {quoted(cell)}. An item can have {MOST_TAGS} tags of up to "
            f"{MAX_TAG_CHARACTERS} characters, with commas between them."
        )
    return tags
