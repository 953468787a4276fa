"""Two ready-made items. They come with no results: those are had by running a scorer."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.transfer.item_files import create_item, read_item_file
from criteria.forms import CRITERION_FIELDS
from datasets.importing.layout import guess_layout
from datasets.importing.responses import read_responses
from datasets.models import Origin
from datasets.responses import add_responses
from datasets.sheets.table import read_table
from items.models import Item

FOLDER = Path(__file__).parent / "demo_items"
NAMES = ("ride-credits", "equation")


@transaction.atomic
def add_demo(workspace: Workspace, *, by: User) -> list[Item]:
    """Adds whichever demo items the workspace lacks."""
    require_role(by, workspace.pk)
    workspace.lock()

    present = {
        item.demo_name: item for item in workspace.items.filter(archived_at=None).exclude(demo_name="")
    }
    return [present.get(name) or _add(workspace, name, by) for name in NAMES]


def sharper_criteria(item: Item) -> dict[str, str]:
    """A better wording to try once the vague one has failed, by the criteria form's field names."""
    if not item.demo_name:
        return {}
    described = _described(item.demo_name)
    criteria = dict(zip(CRITERION_FIELDS, described["suggested_criteria"], strict=False))
    return criteria | {"guidance": described["suggested_guidance"], "note": "Say what must be explicit"}


@cache
def _described(name: str) -> dict[str, Any]:
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def _add(workspace: Workspace, name: str, by: User) -> Item:
    described = read_item_file(json.dumps(_described(name)))
    item = create_item(workspace, described, note="A vague first draft, to improve", by=by)
    Item.objects.filter(pk=item.pk).update(demo_name=name)

    for path, sealed in ((FOLDER / f"{name}.csv", False), (FOLDER / f"{name}-sealed.csv", True)):
        if path.exists():
            table = read_table(path.read_bytes())
            labelled = ((row.content, row.label) for row in read_responses(table, guess_layout(table)))
            add_responses(item, labelled, origin=Origin.DEMO, by=None, sealed=sealed)
    return item
