"""Where in a table the responses are: our guess, and what the creator needs to correct it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from datasets.content import LABELS
from datasets.sheets.cells import MAX_HEADING_ROWS, Row, column_letter
from datasets.sheets.errors import shortened
from datasets.sheets.headings import (
    ANSWER,
    EXPLANATION,
    LABEL,
    OTHER,
    RESPONSE,
    Reading,
    find_heading_row,
    is_survey_subheading,
    read_heading,
    words,
)
from datasets.sheets.labels import guess_meanings, is_label_word, is_score
from datasets.sheets.table import Table

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Layout:
    """`header_row` is the spreadsheet's row number, or 0 for no headings. Columns count from 0."""

    header_row: int
    initial_answer: int | None
    explanation: int | None
    label: int | None
    # From a LabelValue's value to a label, or to "" for unlabelled.
    label_meanings: Mapping[str, str] = field(default_factory=dict)
    dates_as_text: bool = False
    dates_as_fractions: Literal["", "month/day", "day/month"] = ""
    # The columns that may be a part which the guess left as None. Without this, "could not tell"
    # would read as "there is none". A layout that the creator chose has nothing undecided.
    undecided: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


class Column(NamedTuple):
    position: int
    letter: str
    heading: str
    sample: str


class LabelValue(NamedTuple):
    """`meaning` is a label, "" for unlabelled, or None if the creator must be asked."""

    value: str
    count: int  # type: ignore[assignment]
    meaning: str | None


def guess_layout(table: Table, header_row: int | None = None) -> Layout:
    if header_row is None:
        header_row = _guess_header_row(table)
    candidates, doubtful = _candidates(table, header_row)
    chosen = {role: found[0] for role, found in candidates.items() if len(found) == 1}
    undecided = {
        role: tuple(possible)
        for role, found in candidates.items()
        if role not in chosen and (possible := found or doubtful[role])
    }
    return Layout(
        header_row, chosen.get(ANSWER), chosen.get(EXPLANATION), chosen.get(LABEL), undecided=undecided
    )


def columns(table: Table, header_row: int) -> list[Column]:
    """Every column that holds anything, with its first value as a sample."""
    headings = heading_row(table, header_row)
    samples = _samples(table, header_row)
    return [
        Column(position, column_letter(position), headings.cell(position).strip(), shortened(sample))
        for position, values in enumerate(samples)
        if (sample := values[0] if values else "") or headings.cell(position).strip()
    ]


def label_values(table: Table, layout: Layout) -> list[LabelValue]:
    """Each value in the label column, in order of first appearance."""
    counts = Counter(label_value(row, layout) for row in body_rows(table, layout.header_row))
    del counts[""]
    meanings = guess_meanings(counts)
    meanings |= {value: label for value, label in layout.label_meanings.items() if label in (*LABELS, "")}
    return [LabelValue(value, count, meanings[value]) for value, count in counts.items()]


def label_value(row: Row, layout: Layout) -> str:
    return " ".join(row.cell(layout.label).split())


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


def _samples(table: Table, header_row: int) -> list[list[str]]:
    """Each column's first few values."""
    samples: list[list[str]] = [[] for _ in range(table.width)]
    for row in body_rows(table, header_row):
        for values, cell in zip(samples, row.cells, strict=False):
            if len(values) < _SAMPLE_ROWS and cell.strip():
                values.append(cell)
    return samples


def _candidates(table: Table, header_row: int) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """For each role, the columns with the best claim to it, and those that cannot be ruled out."""
    samples = _samples(table, header_row)
    block = _heading_block(table, heading_row(table, header_row)) if header_row else []
    readings = [_reading([row.cell(position) for row in block]) for position in range(len(samples))]

    def headed(role: str) -> list[int]:
        exact = [position for position, reading in enumerate(readings) if reading == (role, True)]
        return exact or [p for p, reading in enumerate(readings) if reading.role == role and samples[p]]

    answers, explanations, labels = headed(ANSWER), headed(EXPLANATION), headed(LABEL)
    if not explanations:
        explanations = headed(RESPONSE)
    elif not answers:
        answers = headed(RESPONSE)
    spare = [
        position
        for position, values in enumerate(samples)
        if values and position not in answers + explanations + labels
    ]
    worded = [position for position in spare if _mostly_label_words(samples[position])]
    unknown = [position for position in spare if readings[position].role != OTHER]
    if not any(readings[position].exact for position in labels):
        labels += [position for position in worded if position in unknown]
    unknown = [position for position in unknown if position not in labels]
    if not header_row and labels and len(unknown) == 1:
        explanations, unknown = unknown, []
    maybe_answers = [at for at in unknown if at not in worded and not _counts_rows(samples[at])]
    maybe_labels = sorted({*worded, *(at for at in unknown if _may_be_labels(samples[at]))})
    return (
        {ANSWER: answers, EXPLANATION: explanations, LABEL: labels},
        {ANSWER: maybe_answers, EXPLANATION: unknown, LABEL: maybe_labels},
    )


def _reading(headings: list[str]) -> Reading:
    """The clearest of a column's headings, where a survey tool gives it several."""
    telling = (text for text in headings if not text.startswith('{"') and "open ended" not in words(text))
    readings = [read_heading(text) for text in telling]
    if any(reading.role != RESPONSE for reading in readings):
        readings = [reading for reading in readings if reading.role != RESPONSE]
    return max(readings, key=lambda reading: (reading.exact, bool(reading.role)), default=Reading(""))


def _mostly_label_words(values: list[str]) -> bool:
    return sum(map(is_label_word, values)) * 2 > len(values)


def _may_be_labels(values: list[str]) -> bool:
    distinct = set(values)
    return len(distinct) <= 6 and all(len(value) <= 20 for value in distinct) and not _counts_rows(values)


def _counts_rows(values: list[str]) -> bool:
    numbers = [str(number) for number in range(len(values) + 1)]
    return len(values) > 4 and values in (numbers[:-1], numbers[1:])
