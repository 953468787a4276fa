"""A sheet that holds several items' responses, which is never put into one item unasked."""

from collections import Counter
from dataclasses import replace

from datasets.importing.layout import Layout, column_name, heading_row, wanted_rows
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.table import Table


class SeveralItemsError(SheetError):
    code = "several_items"
    option = "--item-id ID or --all-items"


def item_counts(table: Table, layout: Layout) -> dict[str, int]:
    """How many rows each value of the item column has, in order of first appearance."""
    if layout.item_column is None or layout.item_column in layout.parts.values():
        return {}
    counts = Counter(row.line(layout.item_column) for row in wanted_rows(table, layout))
    del counts[""]
    return dict(counts)


def for_one_item(table: Table, layout: Layout, item_id: str) -> Layout:
    """The layout that reads only this item's rows. With no `item_id`, the sheet must hold no other item's."""
    counts = item_counts(table, layout)
    if not item_id and len(counts) < 2:
        return layout
    if layout.item_column is None or not counts:
        raise SheetError("The sheet has no column of item ids, such as item_id.")

    column = column_name(layout.item_column, heading_row(table, layout.header_row))
    listed = ", ".join(map(quoted, list(counts)[:5])) + (" and more" if len(counts) > 5 else "")
    if not item_id:
        raise SeveralItemsError(
            f"The sheet holds responses to {len(counts):,} items: {column} has {listed}. "
            "Say which rows belong to this one."
        )
    if item_id not in counts:
        raise SheetError(f"No row has {quoted(item_id)} in {column}, which has {listed}.")

    for row in wanted_rows(table, layout):
        if not row.line(layout.item_column) and row.line(layout.explanation):
            raise SheetError(f"Row {row.number} has nothing in {column}. Say which item it belongs to.")
    return replace(layout, only_item=item_id)
