"""The optional columns that an import preview offers, and those that were taken."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from django.http import QueryDict

from datasets.columns.choices import CREDIT, GROUP, OPTIONAL_ROLES, OWN_ID, PACKED, RATER, OptionalColumns
from datasets.columns.names import GROUP_PREFIX, suggested_role
from datasets.columns.reading import rater_values
from datasets.content import digest
from datasets.importing.labels import guess_meanings
from datasets.importing.layout import Column, LabelValue, Layout, columns, samples, wanted_rows
from datasets.importing.sources import SOURCE_HEADINGS
from datasets.models import LABEL_CHOICES
from datasets.sheets.table import Table

MOST_LABEL_VALUES = 30
_TITLES = {
    OWN_ID: ("Your own ids", "A later import then updates these responses."),
    RATER: ("Raters' labels", "To show how far they agree."),
    PACKED: ("Labels for each criterion", "To show which criterion the scorer gets wrong."),
    CREDIT: ("Who gave the labels", ""),
    GROUP: ("Group", "To check fairness. No model or rater sees it."),
}


class ColumnOffer(NamedTuple):
    """Columns that one tick takes, each with its role."""

    key: str
    title: str
    purpose: str
    roles: dict[Column, str]

    @property
    def headings(self) -> list[str]:
        return [column.heading.removeprefix(GROUP_PREFIX) for column in self.roles]


class ColumnOffers:
    """Reads and shows templates/datasets/optional_columns.html. Choices hold only for one set of headings.

    In our own exports, every offer starts ticked.
    """

    roles = OPTIONAL_ROLES
    labels = LABEL_CHOICES

    def __init__(self, table: Table, layout: Layout, posted: QueryDict) -> None:
        self.table = table
        self.layout = layout
        self.columns = columns(table, layout.header_row)
        self.key = digest([column.heading for column in self.columns])
        self.was_shown = posted.get("offered") == self.key
        self.posted = posted if self.was_shown else QueryDict()
        self.offers = self._offers()

        self.ticked = self.posted.getlist("take")
        if not self.was_shown and set(SOURCE_HEADINGS) <= {column.heading for column in self.columns}:
            self.ticked = [offer.key for offer in self.offers]

    @cached_property
    def picked(self) -> list[tuple[int, str]]:
        """The columns that were chosen one by one, each with its role, or "" until that is chosen too."""
        positions = {column.position for column in self.columns}
        picked = {}
        for position, role in zip(
            self.posted.getlist("picked"), self.posted.getlist("picked_as"), strict=False
        ):
            with suppress(ValueError):
                picked[int(position)] = role if role in OPTIONAL_ROLES else ""
        return [(position, role) for position, role in picked.items() if position in positions]

    @property
    def picking_rows(self) -> list[tuple[int | None, str]]:
        return [*self.picked, (None, "")]

    @cached_property
    def chosen(self) -> OptionalColumns:
        taken = (offer for offer in self.offers if offer.key in self.ticked)
        roles = {column.position: role for offer in taken for column, role in offer.roles.items()}
        roles |= {position: role for position, role in self.picked if role}

        credit = " ".join(self.posted.get("credit", "").replace("\0", "").split())
        meanings = dict(
            zip(self.posted.getlist("rater_value"), self.posted.getlist("rater_meaning"), strict=False)
        )
        return OptionalColumns(roles, credit, meanings)

    @property
    def id_column(self) -> int | None:
        """The position of the column that is offered as own ids."""
        return next(
            (each.position for offer in self.offers if offer.key == OWN_ID for each in offer.roles), None
        )

    @property
    def asks_for_credit(self) -> bool:
        chosen = self.chosen
        return bool(chosen.credit or ((chosen.raters or chosen.criteria) and not chosen.positions(CREDIT)))

    @cached_property
    def rater_values(self) -> list[LabelValue]:
        """The raters' values, if there is any whose meaning we cannot tell."""
        if not self.chosen.raters:
            return []
        layout = self.layout.with_optional(self.chosen)
        values = rater_values(wanted_rows(self.table, layout), layout)
        is_plain = all(guess_meanings([each.value for each in values]).values())
        return [] if is_plain else values[:MOST_LABEL_VALUES]

    def _offers(self) -> list[ColumnOffer]:
        values = samples(self.table, self.layout.header_row)
        in_use = {*self.layout.parts.values(), self.layout.item_column}

        offers: dict[str, ColumnOffer] = {}
        for column in self.columns:
            role = suggested_role(column.heading, values[column.position]) if column.sample else ""
            if not role or column.position in in_use or (role == OWN_ID and OWN_ID in offers):
                continue
            kind = role if role in _TITLES else PACKED
            # Each group is a choice of its own, as each is something more to know about a student.
            key = f"{GROUP}-{column.position}" if kind == GROUP else kind
            offers.setdefault(key, ColumnOffer(key, *_TITLES[kind], {})).roles[column] = role
        return list(offers.values())
