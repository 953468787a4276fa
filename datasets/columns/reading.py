"""Reading the optional columns that were chosen, row by row."""

import re
from collections import Counter
from typing import Any

from datasets.columns import choices
from datasets.columns.choices import (
    CREDIT,
    CRITERION_NUMBERS,
    GROUP,
    MAX_NAME_CHARACTERS,
    OWN_ID,
    PACKED,
    RATER,
)
from datasets.columns.names import GROUP_PREFIX, RATER_PREFIX, criterion_rater
from datasets.columns.spelling import name_key
from datasets.columns.ticks import Ticks, unpack
from datasets.importing.labels import is_blank
from datasets.importing.layout import LabelValue, Layout, column_name, meanings_of
from datasets.sheets.cells import Row, column_letter
from datasets.sheets.errors import SheetError, quoted
from items.models import MAX_ID_CHARACTERS


def rater_values(rows: list[Row], layout: Layout) -> list[LabelValue]:
    """Each value in the raters' columns. They share one scale, which may not be the label column's."""
    positions = layout.optional.raters
    counts = Counter(row.line(position) for position in positions for row in rows)
    filled = {value: count for value, count in counts.items() if not is_blank(value)}
    return meanings_of(filled, layout.optional.rater_meanings)


def _all_end_in_nought(rows: list[Row], position: int) -> bool:
    return all(re.fullmatch(r"(?:\d+\.0)?", row.line(position)) for row in rows)


class OptionalReader:
    def __init__(self, rows: list[Row], layout: Layout, headings: Row) -> None:
        self.chosen = layout.optional
        self.headings = headings
        self.column_names = {position: column_name(position, headings) for position in self.chosen.roles}
        # Some tools save a column of whole numbers as 101.0, and it must still match 101.
        self.id_endings = {
            at: ".0" if _all_end_in_nought(rows, at) else "" for at in self.chosen.positions(OWN_ID)
        }
        self.credit_position = next(iter(self.chosen.positions(CREDIT)), None)

        self.raters = self._named(RATER, RATER_PREFIX, choices.MOST_RATERS)
        self.meanings = {each.value: each.meaning for each in rater_values(rows, layout)}
        self.groups = self._named(GROUP, GROUP_PREFIX, choices.MOST_GROUP_COLUMNS)
        self.spellings: dict[int, dict[str, str]] = {position: {} for position in self.groups}
        self.criterion_raters = self._criterion_raters()
        if len(self.chosen.credit) > MAX_NAME_CHARACTERS:
            raise SheetError(f"Say who gave the labels in at most {MAX_NAME_CHARACTERS} characters.")

    def fields(self, row: Row) -> dict[str, Any]:
        """The row's optional columns, as fields of `SheetResponse`."""
        return {
            "external_id": self._own_id(row),
            "label_credit": self._short(row, self.credit_position) or self.chosen.credit,
            "rater_labels": {
                name: label for at, name in self.raters.items() if (label := self._label(row, at))
            },
            "groups": {name: value for at, name in self.groups.items() if (value := self._group(row, at))},
            "ticks": tuple(
                self._ticks(row, at) for at in self.criterion_raters if not is_blank(row.cell(at))
            ),
        }

    def _heading(self, position: int) -> str:
        return self.headings.line(position) or f"Column {column_letter(position)}"

    def _named(self, role: str, prefix: str, most: int) -> dict[int, str]:
        positions = self.chosen.positions(role)
        if len(positions) > most:
            raise SheetError(f"You chose {len(positions)} {role} columns, and the limit is {most}.")

        names = {at: self._heading(at).removeprefix(prefix)[:MAX_NAME_CHARACTERS] for at in positions}
        self._refuse_twins(names, "have the same heading")
        return names

    def _criterion_raters(self) -> dict[int, str]:
        roles = self.chosen.roles
        uses = Counter(roles.values())
        if any(uses[role] > choices.MOST_RATERS for role in (PACKED, *CRITERION_NUMBERS)):
            raise SheetError(f"A criterion can have labels from at most {choices.MOST_RATERS} raters.")

        raters = {
            at: criterion_rater(self._heading(at), roles[at], is_alone=uses[roles[at]] == 1)[
                :MAX_NAME_CHARACTERS
            ]
            for at in self.chosen.criteria
        }
        for role in CRITERION_NUMBERS:
            covering = {at: rater for at, rater in raters.items() if roles[at] in (role, PACKED)}
            self._refuse_twins(covering, "label the same criterion, and do not say whose labels they are")
        return raters

    def _refuse_twins(self, names: dict[int, str], fault: str) -> None:
        first: dict[str, int] = {}
        for position, name in names.items():
            if first.setdefault(name_key(name), position) != position:
                both = f"{self.column_names[first[name_key(name)]]} and {self.column_names[position]}"
                raise SheetError(f"Both {both} {fault}. Rename one, or leave it out.")

    def _own_id(self, row: Row) -> str:
        parts = [row.line(at).removesuffix(ending) for at, ending in self.id_endings.items()]
        own_id = "/".join(parts) if any(parts) else ""
        if len(own_id) > MAX_ID_CHARACTERS:
            raise SheetError(
                f"Row {row.number} has the id {quoted(own_id)}. The limit is {MAX_ID_CHARACTERS} characters."
            )
        return own_id

    def _short(self, row: Row, position: int | None) -> str:
        value = row.line(position)
        if position is not None and len(value) > MAX_NAME_CHARACTERS:
            raise self._fault(row, position, f"The limit is {MAX_NAME_CHARACTERS} characters.")
        return value

    def _label(self, row: Row, position: int) -> str:
        label = self.meanings.get(row.line(position), "")
        if label is None:
            raise self._fault(
                row,
                position,
                "A rater's label is correct, partial or incorrect (or 1/0, yes/no, true/false). "
                "Change it, or say in the import preview what it means.",
            )
        return label

    def _group(self, row: Row, position: int) -> str:
        """The value as it was first spelt, so that "spanish" and "Spanish" are one group."""
        value = self._short(row, position)
        if not value:
            return ""

        spellings = self.spellings[position]
        value = spellings.setdefault(name_key(value), value)
        if len(spellings) > choices.MOST_GROUP_VALUES:
            raise self._fault(
                row,
                position,
                f"That makes more than {choices.MOST_GROUP_VALUES} groups, which is too many to compare. "
                "Leave that column out.",
            )
        return value

    def _ticks(self, row: Row, position: int) -> Ticks:
        number = CRITERION_NUMBERS.get(self.chosen.roles[position])
        met = unpack(row.cell(position))
        if met is None or (number and len(met) > 1):
            how = "1 or 0" if number else "1 or 0 for each criterion, as in 1;0;1"
            raise self._fault(row, position, f"Write {how} (or yes/no, true/false, met/not met).")
        return Ticks(self.column_names[position], self.criterion_raters[position], number, met)

    def _fault(self, row: Row, position: int, remedy: str) -> SheetError:
        return SheetError(
            f"Row {row.number} has {quoted(row.cell(position))} in {self.column_names[position]}. {remedy}"
        )
