"""A table's responses: all of them, or a refusal that says what to fix."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from datasets.columns.choices import MAX_NAME_CHARACTERS, RATER
from datasets.columns.reading import OptionalReader
from datasets.columns.ticks import Ticks
from datasets.columns.votes import CriterionLabels, majority
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from datasets.importing.headings import ANSWER, EXPLANATION, LABEL, words
from datasets.importing.labels import is_label_word, is_score
from datasets.importing.layout import Layout, column_name, heading_row, label_values, wanted_rows
from datasets.importing.sources import ResponseSource, read_source, source_columns
from datasets.models import OPTIONAL_FIELDS
from datasets.sheets.cells import MAX_ROWS, TOO_MANY_ROWS, DateCell, ErrorCell, Row
from datasets.sheets.errors import ColumnError, DateError, HiddenRowsError, SheetError, quoted
from datasets.sheets.table import Table

_NO_RESPONSES = "The file has no responses. Put one on each row, under the headings."
_PARTS = {ANSWER: "initial answers", EXPLANATION: "explanations", LABEL: "labels"}
_TOTALS = ("total", "totals", "grand total", "average")
_TURN_HEADING = re.compile(r"(follow ?up|reply) (\d{1,4})")


class SheetResponse(NamedTuple):
    row: int
    content: Content
    label: str
    source: ResponseSource = ResponseSource()
    # The optional columns, each as `Response` stores it.
    external_id: str = ""
    label_credit: str = ""
    rater_labels: Mapping[str, str] = {}
    criterion_labels: CriterionLabels = {}
    groups: Mapping[str, str] = {}
    # A sheet's labels for criteria go by position. Importing turns them into `criterion_labels`.
    ticks: tuple[Ticks, ...] = ()
    # The sheet has no label column, so `label` is the raters' majority, or "" for a tie.
    by_majority: bool = False
    # What the sheet's item column says.
    item_id: str = ""

    @property
    def has_optional_columns(self) -> bool:
        return any(getattr(self, name) for name in (*OPTIONAL_FIELDS, "ticks"))

    @property
    def labeller(self) -> str:
        """Who is credited with the label. In our own export, it may have been changed since they gave it."""
        credit = self.label_credit[:MAX_NAME_CHARACTERS]
        return credit if self.source.labelled_by in ("", credit) or not self.source.lineage else ""


def read_responses(table: Table, layout: Layout) -> list[SheetResponse]:
    """Reads every response in the sheet, or refuses it and names the row at fault."""
    rows = wanted_rows(table, layout)
    if not rows:
        raise SheetError(_NO_RESPONSES)
    if len(rows) > MAX_ROWS:
        raise SheetError(TOO_MANY_ROWS)

    headings = heading_row(table, layout.header_row)
    _check_columns(table, layout, headings)
    _check_nothing_is_above_headings(table, layout)
    if not layout.hidden_rows:
        refuse_hidden_rows(table, rows, "say in the import preview what to do")
    if not table.sheet:
        _check_widths(rows, layout, headings)

    turns = _turn_columns(layout, headings)
    sources = source_columns(headings)
    meanings = {value.value: value.meaning for value in label_values(table, layout)}
    optional = OptionalReader(rows, layout, headings)
    by_majority = layout.label is None and bool(layout.optional.raters)

    # A row of totals would otherwise be reported as a fault in the raters' scale.
    if None in optional.meanings.values() and not rows[-1].line(layout.label):
        _refuse_totals(rows[-1])

    responses = []
    for row in rows:
        content = _content(row, layout, turns)
        more = optional.fields(row) | {"item_id": row.line(layout.item_column), "by_majority": by_majority}
        label = (
            majority(more["rater_labels"].values()) or "" if by_majority else _label(row, layout, meanings)
        )
        # A row with neither text nor label is a student who handed nothing in.
        if label or any(part.strip() for part in content.parts):
            responses.append(SheetResponse(row.number, content, label, read_source(row, sources), **more))

    if not responses:
        raise SheetError(_NO_RESPONSES)
    if not responses[-1].label and not responses[-1].source.lineage:
        _refuse_totals(next(row for row in rows if row.number == responses[-1].row))
    return responses


def _refuse_totals(last: Row) -> None:
    first_cell = next(cell for cell in last.cells if cell.strip())
    if words(first_cell) in _TOTALS:
        raise SheetError(
            f"Row {last.number} ({quoted(first_cell)}) looks like a row of totals. "
            "Delete it, or give it a label if it is a response."
        )


def refuse_hidden_rows(table: Table, rows: list[Row], remedy: str) -> None:
    """Refuses if any of `rows` is hidden: its author may have discarded it, or only filtered it."""
    hidden = [str(row.number) for row in rows if row.number in table.hidden_rows]
    if not hidden:
        return
    more = f" and {len(hidden) - 10:,} more" if len(hidden) > 10 else ""
    raise HiddenRowsError(
        f"The sheet has hidden or filtered rows: {', '.join(hidden[:10])}{more}. Unhide them, or {remedy}."
    )


def _check_columns(table: Table, layout: Layout, headings: Row) -> None:
    chosen = layout.parts
    for role in (EXPLANATION, ANSWER, LABEL):
        possible = layout.undecided.get(role, ())
        if role not in chosen and (possible or role == EXPLANATION):
            names = " or ".join(column_name(position, headings) for position in possible[:6])
            error = ColumnError(
                f"It is not clear which column holds the {_PARTS[role]}"
                + (f": it may be {names}. " if names else ". ")
                + "Choose it in the import preview."
            )
            if_none = "" if role == EXPLANATION else f" (--column {role}= if there is none)"
            error.option = f"--column {role}=HEADING{if_none}"
            raise error
    # One rater's labels may also be the labels.
    others = [at for at, role in layout.optional.roles.items() if (at, role) != (layout.label, RATER)]
    for position, uses in Counter([*chosen.values(), *others]).items():
        if not 0 <= position < table.width:
            raise SheetError("The sheet has no such column. Choose the columns again.")
        if uses > 1:
            raise SheetError(
                f"You chose {column_name(position, headings)} more than once. Choose a column for each part."
            )


def _check_nothing_is_above_headings(table: Table, layout: Layout) -> None:
    """Refuses responses above the headings, where sorting a whole sheet leaves them."""
    for row in table.rows:
        if row.number >= layout.header_row:
            return
        explanation = row.cell(layout.explanation)
        if is_label_word(row.cell(layout.label)) and explanation.strip() and not is_label_word(explanation):
            raise SheetError(
                f"Row {row.number} ({quoted(explanation)}) looks like a response, but it is above the "
                f"headings in row {layout.header_row}. Move the headings to the top."
            )


def _check_widths(rows: list[Row], layout: Layout, headings: Row) -> None:
    """Refuses a text file in which an unquoted comma or line break has moved text to the wrong column."""
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    width = max(len(headings.cells) or usual, max(layout.parts.values()) + 1)
    for row in rows:
        length = len(row.cells)
        if length > width:
            extra = " ".join(row.cells[width:]).strip()
            if extra or not (length == usual or is_label_word(row.cell(layout.label))):
                raise SheetError(
                    f"Row {row.number} has {length} cells where {width} were expected, and ends "
                    f"{quoted(extra or row.cells[width - 1])}. Put quotation marks round text that holds "
                    "a comma or semicolon, or give every column a heading."
                )
        elif length <= (layout.label or 0) and is_label_word(row.cells[-1]):
            raise SheetError(
                f"Row {row.number} has too few cells, so {quoted(row.cells[-1])} is not in the label "
                "column. Add the missing cell, or put quotation marks round text that holds a line break."
            )


def _turn_columns(layout: Layout, headings: Row) -> list[tuple[int | None, int | None]]:
    """The positions of each follow-up and its reply, in the conversation's order."""
    found: dict[tuple[int, bool], int] = {}
    for position, heading in enumerate(headings.cells):
        match = _TURN_HEADING.fullmatch(words(heading))
        if match and position not in layout.parts.values():
            key = (int(match[2]), match[1] == "reply")
            if key in found:
                raise SheetError(
                    f"Row {headings.number} has the heading {quoted(heading)} twice. Rename or delete one."
                )
            found[key] = position
    return [(found.get((turn, False)), found.get((turn, True))) for turn in sorted({key[0] for key in found})]


def _content(row: Row, layout: Layout, turns: list[tuple[int | None, int | None]]) -> Content:
    follow_ups = (FollowUp(_text(row, asked, layout), _text(row, reply, layout)) for asked, reply in turns)
    content = Content(
        _text(row, layout.initial_answer, layout),
        _text(row, layout.explanation, layout),
        tuple(filter(any, follow_ups)),
    )
    if content.length > MAX_RESPONSE_CHARACTERS:
        raise SheetError(
            f"Row {row.number} has a response of {content.length:,} characters, and the limit is "
            f"{MAX_RESPONSE_CHARACTERS:,}. Shorten it or delete the row."
        )
    return content


def _text(row: Row, position: int | None, layout: Layout) -> str:
    cell = row.cell(position)
    if isinstance(cell, ErrorCell):
        raise SheetError(
            f"Row {row.number} holds the error {quoted(cell)}: the spreadsheet probably took text such as "
            "-x+4 for a formula. Format the column as text and type it again."
        )

    if not isinstance(cell, DateCell):
        return cell
    if layout.dates_as_fractions in cell.fractions:
        return cell.fractions[layout.dates_as_fractions]
    if layout.dates_as_text:
        return str(cell)

    change = "a fraction such as 1/3 into a date" if cell.fractions else "a ratio such as 3:4 into a time"
    raise DateError(
        f"Row {row.number} holds {quoted(cell)}: the spreadsheet probably turned {change}. "
        "Format the column as text and type it again, or say how to read it in the import preview."
    )


def _label(row: Row, layout: Layout, meanings: dict[str, str | None]) -> str:
    value = row.line(layout.label)
    label = meanings[value] if value else ""
    if label is not None:
        return label
    scores = [value for value, meaning in meanings.items() if meaning is None and is_score(value)]
    if value in scores:
        raise SheetError(
            f"Row {row.number} has the score {quoted(value)} as its label. {_scale_question(scores)} "
            "Say in the import preview, or write correct, partial or incorrect instead."
        )
    raise SheetError(
        f"Row {row.number} has the label {quoted(value)}. The labels are correct, partial and incorrect "
        "(or 1/0, yes/no, true/false). Change it, or say in the import preview what it means."
    )


def _scale_question(scores: list[str]) -> str:
    if len(scores) == 1:
        return "What does it mean?"
    scores = sorted(scores, key=lambda score: (len(score) if score.isdigit() else 1, score))
    if all(map(str.isdigit, scores)):
        return f"What do the scores {scores[0]} to {scores[-1]} mean?"
    return f"What do the scores {', '.join(scores[:10])} mean?"
