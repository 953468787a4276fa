"""Which of the uploaded sheets holds the items, and which the responses."""

from typing import NamedTuple

from cdp.transfer.bank.item_sheet import guess_item_layout
from datasets.importing.headings import EXPLANATION, LABEL, RESPONSE, read_heading, words
from datasets.importing.layout import heading_row
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.table import Table, read_tables

ITEMS = "items"
RESPONSES = "responses"


class Upload(NamedTuple):
    # The box that it was put in: ITEMS or RESPONSES.
    box: str
    name: str
    data: bytes


class UploadedSheet(NamedTuple):
    upload: Upload
    table: Table

    @property
    def key(self) -> str:
        return f"{self.upload.box}/{self.table.sheet}"

    @property
    def name(self) -> str:
        file = quoted(self.upload.name)
        return f"{file}, sheet {quoted(self.table.sheet)}" if self.table.sheet else file

    @property
    def holds(self) -> str:
        """ITEMS or RESPONSES by its headings, or else by its name or its box. "" for a sheet of notes."""
        layout = guess_item_layout(self.table)
        readings = [read_heading(cell) for cell in heading_row(self.table, layout.header_row).cells]
        has_problems = "problem" in layout.positions
        has_responses = any(each.exact and each.role in (EXPLANATION, RESPONSE, LABEL) for each in readings)
        if has_problems != has_responses:
            return ITEMS if has_problems else RESPONSES
        if len(self.table.sheet_names) < 2:
            return self.upload.box
        return next((kind for kind in (RESPONSES, ITEMS) if kind in words(self.table.sheet)), "")


def read_uploads(uploads: list[Upload], encoding: str) -> list[UploadedSheet]:
    """Every sheet that holds anything. A file that was put in both boxes is read once."""
    sheets = []
    for upload in {upload.data: upload for upload in reversed(uploads)}.values():
        try:
            tables = read_tables(upload.data, encoding)
        except SheetError as error:
            raise SheetError(f"{quoted(upload.name)}: {error}") from error
        if not tables:
            raise SheetError(f"{quoted(upload.name)} is empty.")
        sheets += [UploadedSheet(upload, table) for table in tables]
    return sorted(sheets, key=lambda sheet: sheet.upload.box)
