"""What the import page shows. The browser sends the file with every change, so none of it is kept here."""

import hashlib
from contextlib import suppress
from typing import NamedTuple

from django.http import QueryDict

from cdp.refusal import Refusal
from cdp.text.decoding import ENCODINGS
from datasets.columns.choices import OWN_ID
from datasets.columns.offers import MOST_LABEL_VALUES, ColumnOffers
from datasets.importing.headings import words
from datasets.importing.importer import check_sealable
from datasets.importing.layout import (
    Column,
    LabelValue,
    Layout,
    columns,
    guess_layout,
    heading_row,
    label_values,
    wanted_rows,
)
from datasets.importing.planning import ImportPlan, plan_import
from datasets.importing.responses import SheetResponse, read_responses
from datasets.importing.several_items import for_one_item, item_counts
from datasets.models import LABEL_CHOICES
from datasets.sheets.errors import DateError, HiddenRowsError, SeveralSheetsError
from datasets.sheets.table import Table, read_table
from datasets.sheets.workbook import WORKBOOK_STARTS
from items.models import Item

PARTS = {"initial_answer": "Initial answer", "explanation": "Explanation", "label": "Label"}
UNDECIDED = "?"
# One item's rows are chosen as "=" and its id, so that no id can be taken for this.
ALL_ITEMS = "all"


class ColumnChoice(NamedTuple):
    """One column menu. `likely` holds the candidates, likeliest first, where the guess was undecided."""

    name: str
    heading: str
    chosen: str
    likely: list[Column]
    others: list[Column]


class Preview:
    """A sheet as read with the creator's choices, which hold only for one file, sheet and heading row.

    With no `item` it keeps every item's rows, and plans nothing. A `table` is `data` already read.
    """

    labels = LABEL_CHOICES

    def __init__(
        self,
        data: bytes,
        posted: QueryDict,
        *,
        item: Item | None = None,
        sealed: bool = False,
        table: Table | None = None,
    ) -> None:
        self.item = item
        self.sealed = sealed
        self.again = bool(posted.get("again"))
        self.file_key = hashlib.blake2b(data, digest_size=8).hexdigest()
        self.posted = posted if posted.get("file_key") == self.file_key else QueryDict()

        self.replace_edits = bool(self.posted.get("replace_edits"))
        self.sheet = self.posted.get("sheet", "")
        self.error = ""
        self.layout_key = ""
        self.sheet_names: list[str] = []
        self.layout: Layout | None = None
        self.columns: list[Column] = []
        self.label_values: list[LabelValue] = []
        self.responses: list[SheetResponse] = []
        self.plan = ImportPlan()
        self.offers: ColumnOffers | None = None
        self.item_counts: list[tuple[str, int]] = []
        self.rows_of = ""

        self.dates = self.posted.get("dates", "")
        self.asks_about_dates = bool(self.dates)
        self.hidden_rows = self.posted.get("hidden_rows", "")
        self.asks_about_hidden_rows = False
        self.encoding = self.posted.get("encoding", "")
        self.encodings = {} if data.isascii() or data.startswith(WORKBOOK_STARTS) else ENCODINGS
        self.candidates: dict[str, tuple[int, ...]] = {}
        self.warning = ""

        try:
            encoding = self.encoding if self.encoding in ENCODINGS else ""
            self._read(table or read_table(data, self.sheet, encoding))
        except Refusal as error:
            self.error = str(error)
            self.asks_about_dates |= isinstance(error, DateError)
            self.asks_about_hidden_rows |= isinstance(error, HiddenRowsError)
            if isinstance(error, SeveralSheetsError):
                self.sheet_names = list(error.sheet_names)
        if table:
            self.sheet_names = []
            self.encodings = {}

    @property
    def was_seen(self) -> bool:
        """Whether the page that sent this was showing the same preview."""
        return bool(self.layout_key) and self.posted.get("layout_key") == self.layout_key

    @property
    def matches(self) -> int | None:
        """The `matches` of the plan that the page was showing."""
        return self._number("matches_seen")

    @property
    def parts(self) -> list[ColumnChoice]:
        return [self._part(name) for name in PARTS]

    def _part(self, name: str) -> ColumnChoice:
        assert self.layout
        position = getattr(self.layout, name)
        nothing = UNDECIDED if name in self.layout.undecided else ""
        others = {column.position: column for column in self.columns}
        likely = [others.pop(candidate) for candidate in self.candidates.get(name, ())]
        return ColumnChoice(
            name, PARTS[name], nothing if position is None else str(position), likely, [*others.values()]
        )

    def _read(self, table: Table) -> None:
        same_sheet = self.posted.get("layout_key", "").rpartition("/")[0] == table.sheet
        self.sheet = table.sheet
        self.sheet_names = list(table.sheet_names)
        layout = guess_layout(table, self._number("header_row") if same_sheet else None)
        self.layout_key = f"{table.sheet}/{layout.header_row}"
        self.columns = columns(table, layout.header_row)
        self.candidates = dict(layout.undecided)
        self.warning = table.warning
        if not self.was_seen:
            self.hidden_rows = ""
        self.asks_about_hidden_rows = bool(self.hidden_rows)

        self.layout = self._as_chosen(layout) if self.was_seen else layout
        self.layout = self._for_this_item(table, self.layout)
        self.offers = self._offers(table, self.layout)
        self.layout = self.layout.with_optional(self.offers.chosen)
        self.label_values = label_values(table, self.layout)[:MOST_LABEL_VALUES]

        responses = read_responses(table, self.layout)
        if self.sealed:
            check_sealable(responses)
        if self.item:
            self.plan = plan_import(
                self.item, responses, again=self.again, sealed=self.sealed, replace_edits=self.replace_edits
            )
        self.responses = responses

    def _for_this_item(self, table: Table, layout: Layout) -> Layout:
        counts = item_counts(table, layout) if self.item else {}
        if len(counts) < 2:
            return layout

        self.item_counts = list(counts.items())
        self.rows_of = self.posted.get("rows_of", "") if self.was_seen else ""
        if self.rows_of == ALL_ITEMS:
            return layout
        return for_one_item(table, layout, self.rows_of.removeprefix("="))

    def _offers(self, table: Table, layout: Layout) -> ColumnOffers:
        offers = ColumnOffers(table, layout, self.posted)
        if (
            not offers.was_shown
            and offers.id_column is not None
            and self._knows_ids(table, layout, offers.id_column)
        ):
            offers.ticked.append(OWN_ID)
        return offers

    def _knows_ids(self, table: Table, layout: Layout, position: int) -> bool:
        """Whether the item was filled from this sheet. Another class's may well use the same numbers."""
        # A bank keeps its ids, and its own preview looks out for those that are used again.
        # A bare "ID" may be the student's, and so is stored only when chosen.
        if self.item is None:
            return words(heading_row(table, layout.header_row).cell(position)) != "id"
        stored = dict(self.item.responses.exclude(external_id="").values_list("external_id", "explanation"))
        shared = [row for row in wanted_rows(table, layout) if row.line(position) in stored] if stored else []
        unchanged = sum(stored[row.line(position)] == row.cell(layout.explanation) for row in shared)
        return unchanged * 2 > len(shared)

    def _as_chosen(self, guess: Layout) -> Layout:
        positions = {column.position for column in self.columns}
        answer, explanation, label = (at if at in positions else None for at in map(self._number, PARTS))

        meanings = {}
        if self._number("meanings_for") == label:
            meanings = dict(zip(self.posted.getlist("value"), self.posted.getlist("meaning"), strict=False))

        layout = Layout(
            guess.header_row,
            answer,
            explanation,
            label,
            label_meanings=meanings,
            item_column=self._item_column(guess, positions),
            undecided={
                name: at for name, at in guess.undecided.items() if self.posted.get(name) == UNDECIDED
            },
        )
        return layout.settled(dates=self.dates, hidden_rows=self.hidden_rows)

    def _item_column(self, guess: Layout, positions: set[int]) -> int | None:
        if "item_column" not in self.posted:
            return guess.item_column
        chosen = self._number("item_column")
        return chosen if chosen in positions else None

    def _number(self, name: str) -> int | None:
        with suppress(ValueError):
            return max(0, int(self.posted.get(name, "")))
        return None
