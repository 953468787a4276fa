"""Where in a table the responses are: our guess, and what the creator needs to correct it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from datasets.columns.choices import OptionalColumns
from datasets.content import LABELS
from datasets.importing.headings import (
    ANSWER,
    EXPLANATION,
    LABEL,
    OTHER,
    RESPONSE,
    ROLES,
    HeadingRole,
    find_heading_row,
    is_survey_subheading,
    is_survey_tools_own,
    names_item_ids,
    read_heading,
    words,
)
from datasets.importing.labels import guess_meanings, is_label_word, is_score
from datasets.importing.roles import ColumnEvidence, claims
from datasets.sheets.cells import MAX_HEADING_ROWS, Row, column_letter
from datasets.sheets.errors import SheetError, quoted, shortened
from datasets.sheets.table import Table

DATE_READINGS = ("month/day", "day/month", "text")
HIDDEN_ROW_CHOICES = ("skip", "include")
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Layout:
    """Where a sheet keeps each part of a response.

    `header_row` is the spreadsheet's row number, or 0 for no headings. Columns count from 0.
    """

    header_row: int
    initial_answer: int | None
    explanation: int | None
    label: int | None
    # From a LabelValue's value to a label, or to "" for unlabelled.
    label_meanings: Mapping[str, str] = field(default_factory=dict)
    dates_as_text: bool = False
    dates_as_fractions: str = ""
    # One of HIDDEN_ROW_CHOICES, or "" until the creator has said.
    hidden_rows: str = ""
    # The columns that may be a part which the guess left as None. Without this, "could not tell"
    # would read as "there is none". A layout that the creator chose has nothing undecided.
    undecided: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    optional: OptionalColumns = field(default_factory=OptionalColumns)
    # The column that says which item each row answers, and the one value of it to read, if not all.
    item_column: int | None = None
    only_item: str = ""

    @property
    def parts(self) -> dict[str, int]:
        """The position of each part that has a column."""
        positions = zip(ROLES, (self.initial_answer, self.explanation, self.label), strict=True)
        return {role: position for role, position in positions if position is not None}

    def with_optional(self, optional: OptionalColumns) -> "Layout":
        """A copy that stores these columns too. They are no longer candidates for a part."""
        left = {
            role: tuple(position for position in positions if position not in optional.roles)
            for role, positions in self.undecided.items()
        }
        return replace(self, optional=optional, undecided={role: at for role, at in left.items() if at})

    def settled(self, *, dates: str, hidden_rows: str) -> "Layout":
        """A copy with the answers given, from DATE_READINGS and HIDDEN_ROW_CHOICES. Others are ignored."""
        return replace(
            self,
            dates_as_text=dates == "text",
            dates_as_fractions=dates,
            hidden_rows=hidden_rows if hidden_rows in HIDDEN_ROW_CHOICES else "",
        )


class Column(NamedTuple):
    position: int
    letter: str
    heading: str
    sample: str


class LabelValue(NamedTuple):
    """One value in the label column. `meaning` is a label, "" for none, or None if it must be asked."""

    value: str
    count: int  # type: ignore[assignment]
    meaning: str | None


def guess_layout(
    table: Table, header_row: int | None = None, named: Mapping[str, str] | None = None
) -> Layout:
    """Takes the columns that are unmistakable, and lists the candidates for the rest as `undecided`.

    `named` gives the heading or the letter of the column for some roles, or "" where the sheet has none.
    """
    named = named or {}
    if header_row is None:
        header_row = _row_with_headings(table, named) or _guess_header_row(table)
    chosen = {role: position_of(table, header_row, name) for role, name in named.items()}
    evidence = _evidence(table, header_row)
    item_columns = [each.position for each in evidence if names_item_ids(each.heading, each.values)]
    found = claims(evidence, chosen)

    positions = {role: tuple(column.position for column in found[role].columns) for role in ROLES}
    sure = {role: positions[role][0] for role in ROLES if found[role].is_sure and positions[role]}
    undecided = {role: positions[role] for role in ROLES if role not in sure and positions[role]}
    item_column = next((position for position in item_columns if position not in sure.values()), None)
    parts = (sure.get(ANSWER), sure.get(EXPLANATION), sure.get(LABEL))
    return Layout(header_row, *parts, undecided=undecided, item_column=item_column)


def columns(table: Table, header_row: int) -> list[Column]:
    """Every column that holds anything, with its first value as a sample."""
    headings = heading_row(table, header_row)
    return [
        Column(position, column_letter(position), headings.cell(position).strip(), shortened(sample))
        for position, values in enumerate(samples(table, header_row))
        if (sample := values[0] if values else "") or headings.cell(position).strip()
    ]


def label_values(table: Table, layout: Layout) -> list[LabelValue]:
    """Each value in the label column, in order of first appearance."""
    counts = Counter(row.line(layout.label) for row in wanted_rows(table, layout))
    del counts[""]
    return meanings_of(counts, layout.label_meanings)


def meanings_of(counts: Mapping[str, int], told: Mapping[str, str]) -> list[LabelValue]:
    meanings = guess_meanings(counts)
    meanings |= {value: label for value, label in told.items() if label in (*LABELS, "")}
    return [LabelValue(value, count, meanings[value]) for value, count in counts.items()]


def column_name(position: int, headings: Row) -> str:
    heading = headings.cell(position).strip()
    return f"column {column_letter(position)}" + (f" ({quoted(heading)})" if heading else "")


def heading_row(table: Table, header_row: int) -> Row:
    return next((row for row in table.rows if row.number == header_row), Row(header_row, []))


def body_rows(table: Table, header_row: int) -> list[Row]:
    """The rows under the headings, less further heading rows and repeats of the title or headings."""
    if not header_row:
        return table.rows
    headings = heading_row(table, header_row)
    top = {row.number for row in _heading_block(table, headings)}
    last = max(top)
    repeats = {_spelling(row) for row in table.rows if row.number <= last and not _has_label_word(row)}
    repeats.add(_spelling(headings))
    return [row for row in table.rows if row.number > last and _spelling(row) not in repeats]


def wanted_rows(table: Table, layout: Layout) -> list[Row]:
    """The body's rows, less the hidden ones and other items' if the creator leaves those out."""
    skipped = table.hidden_rows if layout.hidden_rows == "skip" else frozenset()
    rows = [row for row in body_rows(table, layout.header_row) if row.number not in skipped]
    return (
        [row for row in rows if row.line(layout.item_column) == layout.only_item]
        if layout.only_item
        else rows
    )


def _spelling(row: Row) -> str:
    # Pasting files together leaves a byte-order mark in front of each later row of headings.
    return "\0".join(map(str.strip, row.cells)).casefold().lstrip("\ufeff").rstrip("\0")


def _has_label_word(row: Row) -> bool:
    return any(map(is_label_word, row.cells))


def _heading_block(table: Table, headings: Row) -> list[Row]:
    near = (row for row in table.rows if 0 < abs(row.number - headings.number) <= 2)
    return [headings, *(row for row in near if is_survey_subheading(row, headings))]


def _guess_header_row(table: Table) -> int:
    if found := find_heading_row(table.rows):
        return found.number
    top = table.rows[:MAX_HEADING_ROWS]
    first = next((row for row in top if sum(map(bool, row.cells)) > 1), None)
    if first is None or _has_label_word(first) or any(map(is_score, first.cells)):
        return 0
    return first.number


def samples(table: Table, header_row: int) -> list[list[str]]:
    """Each column's first few values."""
    found: list[list[str]] = [[] for _ in range(table.width)]
    for row in body_rows(table, header_row):
        for values, cell in zip(found, row.cells, strict=False):
            if len(values) < _SAMPLE_ROWS and cell.strip():
                values.append(cell)
    return found


def _row_with_headings(table: Table, named: Mapping[str, str]) -> int:
    """The row that holds every heading that the creator named, where we know no headings ourselves."""
    wanted = {_plain(name) for name in named.values() if name}
    if not wanted or find_heading_row(table.rows):
        return 0
    top = table.rows[:MAX_HEADING_ROWS]
    return next((row.number for row in top if wanted <= set(map(_plain, row.cells))), 0)


def position_of(table: Table, header_row: int, name: str) -> int | None:
    """The column with this heading, or else with this letter."""
    if not name:
        return None
    block = _heading_block(table, heading_row(table, header_row))
    every = columns(table, header_row)
    headed = [each for each in every if any(_plain(row.cell(each.position)) == _plain(name) for row in block)]
    found = headed or [each for each in every if each.letter == name.upper()]
    if len(found) == 1:
        return found[0].position

    listed = ", ".join(f"{each.letter} {quoted(each.heading)}" for each in (found or every)[:30])
    if found:
        raise SheetError(f"More than one column is headed {quoted(name)}: {listed}. Give its letter instead.")
    raise SheetError(
        f"No column is headed {quoted(name)}. Give the heading or the letter of one of {listed}."
    )


def _plain(heading: str) -> str:
    return " ".join(heading.casefold().split())


def _evidence(table: Table, header_row: int) -> list[ColumnEvidence]:
    block = _heading_block(table, heading_row(table, header_row)) if header_row else []
    return [
        ColumnEvidence(position, *_clearest([row.cell(position) for row in block]), values)
        for position, values in enumerate(samples(table, header_row))
    ]


def _clearest(headings: list[str]) -> tuple[str, HeadingRole]:
    """The most telling of a column's headings, where a survey tool gives it several, and what it says."""
    telling = [text for text in headings if not text.startswith('{"') and "open ended" not in words(text)]

    def clarity(text: str) -> tuple[bool, bool, bool, int]:
        role, exact = read_heading(text)
        return role != RESPONSE, exact, bool(role), len(text)

    heading = max(telling, key=clarity, default="")
    reading = read_heading(heading)
    if reading.role in ("", RESPONSE) and is_survey_tools_own(telling):
        return heading, HeadingRole(OTHER)
    return heading, reading
