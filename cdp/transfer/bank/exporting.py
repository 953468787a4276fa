"""Items and their responses, as sheets that the bank's import reads back."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import Http404, HttpResponse

from cdp.accounts.models import Workspace
from cdp.refusal import Refusal
from cdp.transfer.bank.ids import bank_id
from cdp.transfer.bank.item_sheet import MOST_ITEMS
from cdp.transfer.bank.uploads import ITEMS, RESPONSES
from cdp.ui.downloads import download
from criteria.models import MOST_CRITERIA, Version
from criteria.versions import current_versions
from datasets.exporting import response_sheet
from datasets.models import Response
from datasets.sheets.cells import MAX_ROWS
from datasets.sheets.export import to_csv, to_workbook
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.models import DESCRIBING_FIELDS, Item, Tag

WORKBOOK = "xlsx"
ID_HEADING = "item_id"


def bank_download(workspace: Workspace, items: Sequence[Item], wanted: str) -> HttpResponse:
    """A WORKBOOK with both sheets, or either as CSV. Refuses one that would be too large to import."""
    if wanted not in (WORKBOOK, ITEMS, RESPONSES):
        raise Http404
    if len(items) > MOST_ITEMS:
        raise _too_large(f"{MOST_ITEMS:,} items")

    versions = current_versions([item.pk for item in items])
    if wanted == WORKBOOK:
        data = to_workbook({"Items": _items(items, versions), "Responses": _responses(items, versions)})
    else:
        headings, *rows = (_items if wanted == ITEMS else _responses)(items, versions)
        data = to_csv(headings, rows)

    if len(data) > MAX_UPLOAD_BYTES:
        raise _too_large(f"{MAX_UPLOAD_BYTES // 2**20} MB")
    if wanted == WORKBOOK:
        return download(data, f"{workspace} bank", WORKBOOK)
    return download(data, f"{workspace} {wanted}", "csv")


def _too_large(limit: str) -> Refusal:
    return Refusal(
        f"That is more than {limit}, so it could not be imported again. Tick fewer items.", "too_large"
    )


def _items(items: Sequence[Item], versions: Mapping[int, Version]) -> list[list[Any]]:
    tags: dict[int, list[str]] = {item.pk: [] for item in items}
    for item_id, name in Tag.objects.filter(item__in=tags).values_list("item", "name"):
        tags[item_id].append(name)

    numbered = [f"criterion_{number}" for number in range(1, MOST_CRITERIA + 1)]
    rows = [[ID_HEADING, *DESCRIBING_FIELDS, *numbered, "guidance", "tags"]]
    for item in items:
        version = versions.get(item.pk, Version(criteria=[]))
        criteria = version.criteria + [""] * (MOST_CRITERIA - len(version.criteria))
        texts = [getattr(item, name) for name in DESCRIBING_FIELDS]
        rows.append([bank_id(item), *texts, *criteria, version.guidance, ", ".join(tags[item.pk])])
    return rows


def _responses(items: Sequence[Item], versions: Mapping[int, Version]) -> list[list[Any]]:
    ids = {item.pk: bank_id(item) for item in items}
    kept = Response.objects.kept().filter(item__in=ids)
    if kept.count() > MAX_ROWS:
        raise _too_large(f"{MAX_ROWS:,} responses")

    responses = list(kept.prefetch_related("labelled_by").order_by("item", "pk"))
    headings, rows = response_sheet(responses, {pk: each.criterion_ids for pk, each in versions.items()})
    body = ([ids[response.item_id], *row] for response, row in zip(responses, rows, strict=True))
    return [[ID_HEADING, *headings], *body]
