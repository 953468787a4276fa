"""Storing a bank.

Everything is checked before anything is stored. A large bank is then stored some items at a time, each with
all its responses, because SQLite has one writer and students' turns would otherwise wait for all of it.
"""

import time
from collections.abc import Collection, Iterator, Sequence

from django.db import connection, transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.refusal import Refusal
from cdp.transfer.bank.ids import items_by_bank_id
from cdp.transfer.bank.planning import CRITERIA, GUIDANCE, Incoming, ItemPlan, plan_items
from criteria.versions import save_version
from datasets.importing.importer import import_responses
from datasets.sealing import all_sealed
from datasets.sheets.errors import quoted
from items.editing import save_item
from items.models import DESCRIBING_FIELDS, Item
from items.shelving import add_tags

NOTE = "Imported from a sheet"
# The work of one transaction, in responses. An item's own queries take as long as this many.
ROWS_AT_ONCE = 2500
ROWS_AN_ITEM = 40
# Longer than SQLite's other writers sleep between their tries.
REST_SECONDS = 0.12


def import_bank(
    workspace: Workspace, incoming: Sequence[Incoming], *, replace: Collection[str] = (), by: User | None
) -> list[ItemPlan]:
    """Adds and updates the items and their responses. Returns what was done to each."""
    require_role(by, workspace.pk)
    plans = plan_items(workspace, incoming, replace)
    _refuse_faults(plans)

    done: list[ItemPlan] = []
    due = [plan for plan in plans if _needs_storing(plan)]
    for number, batch in enumerate(_batches(due)):
        if number and connection.vendor == "sqlite":
            time.sleep(REST_SECONDS)
        try:
            done += _store_batch(workspace, batch, replace, by)
        except Refusal as refusal:
            stored = f"Items stored whole before it: {len(done):,}." if done else "Nothing has been stored."
            raise Refusal(f"{refusal} {stored} Import again to carry on.", refusal.code) from refusal
    return done + [plan for plan in plans if not _needs_storing(plan)]


def _refuse_faults(plans: list[ItemPlan]) -> None:
    for plan in plans:
        if plan.fault:
            raise Refusal(f"Item {quoted(plan.incoming.external_id)}: {plan.fault}", "bad_bank")


def _needs_storing(plan: ItemPlan) -> bool:
    return not plan.is_archived and (plan.changes_something or plan.digests != plan.last.digests)


def _batches(plans: list[ItemPlan]) -> Iterator[list[Incoming]]:
    batch: list[Incoming] = []
    rows = 0
    for plan in plans:
        batch.append(plan.incoming)
        rows += ROWS_AN_ITEM + len(plan.rows)
        if rows >= ROWS_AT_ONCE:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


@transaction.atomic
def _store_batch(
    workspace: Workspace, batch: list[Incoming], replace: Collection[str], by: User | None
) -> list[ItemPlan]:
    # Planned again under the locks, since a colleague or a second click may have got here first.
    workspace.lock()
    items_by_bank_id(workspace, [each.external_id for each in batch], locked=True)
    plans = plan_items(workspace, batch, replace)
    _refuse_faults(plans)

    for plan in filter(_needs_storing, plans):
        item = _store_item(workspace, plan, by)
        _store_responses(item, plan, by)
        plan.last.item = item
        plan.last.digests = plan.digests
        plan.last.save()
    return plans


def _store_item(workspace: Workspace, plan: ItemPlan, by: User | None) -> Item:
    texts = {name: value for name, value in plan.changes.items() if name in DESCRIBING_FIELDS}
    item = plan.item
    if item is None:
        item = workspace.items.create(external_id=plan.incoming.external_id, created_by=by, **texts)
    elif texts:
        item = save_item(item, edition=item.edition, figure=item.figure, by=by, **texts)

    if plan.changes.keys() & {CRITERIA, GUIDANCE}:
        edition = plan.version.number if plan.version else 0
        wording = {name: plan.after(name) for name in (CRITERIA, GUIDANCE)}
        save_version(item, **wording, note=NOTE, edition=edition, by=by)
    if plan.new_tags:
        add_tags(workspace, [item.pk], plan.new_tags, by=by)
    return item


def _store_responses(item: Item, plan: ItemPlan, by: User | None) -> None:
    if not plan.rows:
        return
    # Near-duplicates are looked for when a page first needs them: a whole bank's would take many minutes.
    # A sealed set cannot wait, since a new response may give one of its own away.
    has_sealed = plan.item is not None and all_sealed(item).exists()
    plan.responses = import_responses(
        item, plan.rows, replace_edits=plan.is_replaced, check=has_sealed, by=by
    )
