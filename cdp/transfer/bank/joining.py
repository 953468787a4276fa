"""Putting a sheet's items together with their responses and with the creator's corrections."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cdp.transfer.bank.item_sheet import SheetItem
from cdp.transfer.bank.planning import CRITERIA, GUIDANCE, Incoming
from cdp.transfer.bank.rubrics import from_bullets
from cdp.transfer.bank.titles import title_for
from criteria.models import MOST_CRITERIA
from datasets.content import digest
from datasets.importing.responses import SheetResponse
from datasets.sheets.cells import storable


def with_last_criteria_joined(item: SheetItem) -> SheetItem:
    """Brings the criteria down to the most allowed. Every one of them is still required."""
    first, last = item.criteria[: MOST_CRITERIA - 1], item.criteria[MOST_CRITERIA - 1 :]
    if len(last) < 2:
        return item
    joined = "\n".join(["All of these:", *("- " + each.replace("\n", "\n  ") for each in last)])
    return replace(item, criteria=[*first, joined])


def with_answer_as_criterion(item: SheetItem) -> SheetItem:
    if item.criteria or "answer" not in item.texts:
        return item
    return replace(item, criteria=[item.texts["answer"]])


def correction_key(item: SheetItem, part: str) -> str:
    """Names a box in the preview. What is typed there holds only while the sheet's own wording does."""
    return f"{part}-{digest([item.external_id, item.criteria, item.guidance])[:12]}"


def join(
    items: Sequence[SheetItem], responses: Mapping[str, list[SheetResponse]], typed: Mapping[str, str]
) -> list[Incoming]:
    """`responses` are by their item's id, and `typed` by `correction_key`."""
    titles = [title_for(item.texts["problem"]) for item in items]
    uses = Counter(titles)

    incoming = {}
    for item, title in zip(items, titles, strict=True):
        incoming[item.external_id] = Incoming(
            item.external_id,
            item,
            _corrections(item, typed),
            responses.get(item.external_id, []),
            title if uses[title] == 1 else f"{title} ({item.external_id})",
        )
    alone = [Incoming(key, None, {}, rows) for key, rows in responses.items() if key not in incoming]
    return [*incoming.values(), *alone]


def _corrections(item: SheetItem, typed: Mapping[str, str]) -> dict[str, Any]:
    readers: dict[str, Callable[[str], Any]] = {CRITERIA: from_bullets, GUIDANCE: str.strip}
    texts = {part: typed.get(correction_key(item, part)) for part in readers}
    return {part: readers[part](storable(text)) for part, text in texts.items() if text is not None}
