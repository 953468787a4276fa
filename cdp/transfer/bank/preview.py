"""What the bank's import page shows. The browser sends the files with every change, so none is kept here."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from cdp.accounts.models import Workspace
from cdp.refusal import Refusal
from cdp.text.decoding import ENCODINGS
from cdp.transfer.bank import joining
from cdp.transfer.bank.ids import items_by_bank_id
from cdp.transfer.bank.item_sheet import (
    ITEM_PARTS,
    MOST_ITEMS,
    ItemLayout,
    SheetItem,
    guess_item_layout,
    read_items,
)
from cdp.transfer.bank.planning import Incoming
from cdp.transfer.bank.uploads import ITEMS, RESPONSES, Upload, UploadedSheet, read_uploads
from criteria.models import MOST_CRITERIA
from datasets.importing.layout import HIDDEN_ROW_CHOICES, Column, columns
from datasets.importing.preview import UNDECIDED, Preview
from datasets.importing.responses import SheetResponse
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.workbook import WORKBOOK_STARTS

MOST_ORPHANS_NAMED = 5
_CORRECTIONS = TypeAdapter(dict[str, str])


class Menu(NamedTuple):
    name: str
    heading: str
    chosen: str


class BankPreview:
    """The uploaded sheets as read with the creator's choices, each of which holds only for its own file."""

    def __init__(self, workspace: Workspace, uploads: list[Upload], posted: QueryDict) -> None:
        self.workspace = workspace
        self.posted = posted
        self.files_key = _key(*(upload.data for upload in uploads))
        self.was_seen = posted.get("files_key") == self.files_key
        self.faults: list[str] = []

        is_plain = all(each.data.isascii() or each.data.startswith(WORKBOOK_STARTS) for each in uploads)
        self.encodings = {} if is_plain else ENCODINGS
        self.encoding = posted.get("files_encoding", "") if self.was_seen else ""
        self.sheets: list[UploadedSheet] = []
        self.sheet_menus: list[Menu] = []

        self.item_sheet: UploadedSheet | None = None
        self.items_key = ""
        self.item_layout: ItemLayout | None = None
        self.item_columns: list[Column] = []
        self.items: list[SheetItem] = []
        self.too_many = 0
        self.only_answers = 0

        self.response_sheet: UploadedSheet | None = None
        self.responses: Preview | None = None
        self.orphans = 0
        self.incoming: list[Incoming] = []

        try:
            self._read(uploads)
        except Refusal as fault:
            self.faults.append(str(fault))

    @property
    def replace(self) -> list[str]:
        return self.posted.get("replace", "").split(",")

    @property
    def ticked(self) -> set[str]:
        return {name for name in ("join_extra", "use_answers", "skip_orphans") if self.posted.get(name)}

    @property
    def unticked(self) -> list[str]:
        """The kinds of optional column that the responses have, and that will not be stored."""
        offers = self.responses.offers if self.responses else None
        titles = [each.title for each in offers.offers if each.key not in offers.ticked] if offers else []
        return list(dict.fromkeys(titles))

    @property
    def item_menus(self) -> list[Menu]:
        assert self.item_layout
        positions = self.item_layout.positions
        return [
            Menu(f"items_{part}", heading, str(positions.get(part, "")))
            for part, (heading, *_) in ITEM_PARTS.items()
        ]

    @property
    def typed(self) -> dict[str, str]:
        with suppress(ValidationError):
            return _CORRECTIONS.validate_json(self.posted.get("corrections", ""))
        return {}

    def _read(self, uploads: list[Upload]) -> None:
        self.sheets = read_uploads(uploads, self.encoding if self.encoding in ENCODINGS else "")
        self.item_sheet = self._choose_sheet(ITEMS)
        self.response_sheet = self._choose_sheet(RESPONSES)
        if self.faults:
            return
        if self.item_sheet is self.response_sheet:
            raise SheetError("Choose the sheet of items, a different sheet of responses, or both.")

        if self.item_sheet:
            self._read_items(self.item_sheet)
        by_item = self._read_responses(self.response_sheet) if self.response_sheet else {}
        if not self.faults:
            self.incoming = joining.join(self.items, self._without_orphans(by_item), self.typed)

    def _choose_sheet(self, kind: str) -> UploadedSheet | None:
        likely = [sheet for sheet in self.sheets if sheet.holds == kind]
        key = UNDECIDED if len(likely) > 1 else "".join(sheet.key for sheet in likely)
        if self.was_seen:
            key = self.posted.get(f"{kind}_sheet", key)

        self.sheet_menus.append(Menu(f"{kind}_sheet", f"Sheet of {kind}", key))
        if key == UNDECIDED:
            self.faults.append(
                f"More than one sheet could hold the {kind}. Choose one; import the others after it."
            )
        return next((sheet for sheet in self.sheets if sheet.key == key), None)

    def _read_items(self, sheet: UploadedSheet) -> None:
        self.items_key = _key(sheet.upload.data, sheet.table.sheet.encode())
        layout = guess_item_layout(sheet.table)
        self.item_columns = columns(sheet.table, layout.header_row)
        self.item_layout = (
            self._as_chosen(layout) if self.posted.get("items_key") == self.items_key else layout
        )
        try:
            items, faults = read_items(sheet.table, self.item_layout)
        except SheetError as fault:
            items, faults = [], [str(fault)]
        self.faults += [f"{sheet.name}: {fault}" for fault in faults]

        self.too_many = sum(len(item.criteria) > MOST_CRITERIA for item in items)
        self.only_answers = sum(not item.criteria and "answer" in item.texts for item in items)
        if "join_extra" in self.ticked:
            items = [joining.with_last_criteria_joined(item) for item in items]
        if "use_answers" in self.ticked:
            items = [joining.with_answer_as_criterion(item) for item in items]
        self.items = items

    def _as_chosen(self, guess: ItemLayout) -> ItemLayout:
        known = {str(column.position): column.position for column in self.item_columns}
        sent = {part: self.posted.get(f"items_{part}", str(guess.positions.get(part))) for part in ITEM_PARTS}
        hidden_rows = self.posted.get("items_hidden_rows", "")
        return replace(
            guess,
            positions={part: known[choice] for part, choice in sent.items() if choice in known},
            hidden_rows=hidden_rows if hidden_rows in HIDDEN_ROW_CHOICES else "",
        )

    def _read_responses(self, sheet: UploadedSheet) -> dict[str, list[SheetResponse]]:
        preview = self.responses = Preview(sheet.upload.data, self.posted, table=sheet.table)
        if preview.error:
            self.faults.append(f"{sheet.name}: {preview.error}")
        elif preview.layout and preview.layout.item_column is None:
            self.faults.append(
                f"{sheet.name}: It is not clear which column holds the item's id. Choose it below."
            )

        by_item = defaultdict(list)
        for row in preview.responses:
            by_item[row.item_id].append(row)
        return by_item

    def _without_orphans(self, by_item: dict[str, list[SheetResponse]]) -> dict[str, list[SheetResponse]]:
        if not self.response_sheet:
            return by_item
        if len(by_item) > MOST_ITEMS:
            raise SheetError(
                f"{self.response_sheet.name} names more than {MOST_ITEMS:,} items. Check the column of the "
                "item's id, or split it into smaller files."
            )

        known = {*items_by_bank_id(self.workspace, list(by_item)), *(item.external_id for item in self.items)}
        orphans = {key: rows for key, rows in by_item.items() if key not in known}
        self.orphans = sum(map(len, orphans.values()))
        if orphans and "skip_orphans" not in self.ticked:
            raise SheetError(f"{self.response_sheet.name}: {self._about_orphans(orphans)}")
        return {key: rows for key, rows in by_item.items() if key in known}

    def _about_orphans(self, orphans: dict[str, list[SheetResponse]]) -> str:
        named = [
            f"row {rows[0].row} ({quoted(key) if key else 'no id'})"
            for key, rows in list(orphans.items())[:MOST_ORPHANS_NAMED]
        ]
        more = f", and {len(orphans) - len(named):,} more ids" if len(orphans) > len(named) else ""
        remedy = "Correct the ids" if self.item_sheet else "Choose the sheet of items too"
        return (
            f"Responses whose item is neither in a sheet of items nor in this bank: {self.orphans:,}, as in "
            f"{', '.join(named)}{more}. {remedy}, or leave them out."
        )


def _key(*parts: bytes) -> str:
    return hashlib.blake2b(b"\0".join(parts), digest_size=8).hexdigest()
