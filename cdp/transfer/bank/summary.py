"""An import's plan or outcome, in words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from cdp.transfer.bank.item_sheet import ITEM_PARTS
from cdp.transfer.bank.joining import correction_key
from cdp.transfer.bank.planning import CRITERIA, GUIDANCE, ItemPlan
from cdp.transfer.bank.rubrics import as_bullets
from cdp.ui.diff import Piece, word_diff


class Difference(NamedTuple):
    part: str
    pieces: list[Piece]
    is_passed_over: bool


class CorrectionBox(NamedTuple):
    key: str
    text: str


class ShownItem(NamedTuple):
    plan: ItemPlan
    criteria: list[str]
    differences: list[Difference]
    # By CRITERIA and GUIDANCE. Empty if the item has no row to correct.
    boxes: dict[str, CorrectionBox]


def shown_items(plans: Sequence[ItemPlan], typed: Mapping[str, str]) -> list[ShownItem]:
    """Those that need a decision come first, and those that will not change last."""
    ordered = sorted(plans, key=lambda plan: (not plan.fault, not plan.has_edits, not plan.changes_something))
    return [
        ShownItem(plan, plan.after(CRITERIA), _differences(plan), _boxes(plan, typed)) for plan in ordered
    ]


def _differences(plan: ItemPlan) -> list[Difference]:
    wanted = plan.changes | plan.passed_over if plan.item else {}
    return [
        Difference(
            "Criteria" if name == CRITERIA else ITEM_PARTS[name][0],
            word_diff(_as_text(plan.stored(name)), _as_text(value)),
            name in plan.passed_over,
        )
        for name, value in wanted.items()
    ]


def _boxes(plan: ItemPlan, typed: Mapping[str, str]) -> dict[str, CorrectionBox]:
    row = plan.incoming.row
    if row is None or plan.is_archived:
        return {}
    keys = {part: correction_key(row, part) for part in (CRITERIA, GUIDANCE)}
    return {
        part: CorrectionBox(key, typed.get(key, _as_text(getattr(row, part) or plan.stored(part))))
        for part, key in keys.items()
    }


def _as_text(value: Any) -> str:
    return as_bullets(value) if isinstance(value, list) else value


def what_changes(plans: Sequence[ItemPlan]) -> str:
    """Such as "20 new items and 800 new responses". Empty if nothing does."""
    counts = {
        "new item": sum(plan.item is None for plan in plans),
        "changed item": sum(bool(plan.item and (plan.changes or plan.new_tags)) for plan in plans),
        "new response": sum(len(plan.responses.new) for plan in plans),
        "changed response": sum(
            len(plan.responses.updates) + len(plan.responses.first_labels) for plan in plans
        ),
    }
    return get_text_list(
        [f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items() if count], "and"
    )


def what_stays(plans: Sequence[ItemPlan]) -> list[str]:
    counts = {
        "Items that are already here as they are": sum(
            not (plan.changes_something or plan.has_edits or plan.is_archived or plan.fault) for plan in plans
        ),
        "Items that differ as they were edited here, and kept": sum(
            plan.has_edits and not plan.is_replaced for plan in plans
        ),
        "Archived items, left out with their responses": sum(plan.is_archived for plan in plans),
        "Responses with no id whose label differs, where the bank keeps its own": sum(
            len(plan.responses.other_label_rows) for plan in plans
        ),
        "Responses left out as erased, sealed or flagged": sum(plan.responses.withheld for plan in plans),
    }
    return [f"{words}: {count:,}." for words, count in counts.items() if count]
