"""Items described in a JSON file, as the demo and the commands use them."""

from typing import Annotated, Any

from django.db import transaction
from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    create_model,
)

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, Language
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA
from criteria.versions import save_version
from items.asking import ANSWER_FIRST, AsksFor
from items.models import DESCRIBING_FIELDS, TEXT_FIELDS, Item

MAX_ITEM_FILE_BYTES = 2**20

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Criterion = Annotated[str, StringConstraints(min_length=1, max_length=MAX_CRITERION_CHARACTERS)]


_optional: dict[str, Any] = dict.fromkeys(TEXT_FIELDS, (Text, ""))
_ItemText: Any = create_model("ItemText", **_optional)


class ItemFile(_ItemText):
    """An item's text and its criteria. Only the problem and the criteria are required."""

    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    title: Text = "Untitled"
    problem: Annotated[str, StringConstraints(min_length=1)]
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=MOST_CRITERIA, fail_fast=True)]
    guidance: Text = ""
    language: Language = ENGLISH
    asks_for: AsksFor = ANSWER_FIRST


def read_item_file(text: str) -> ItemFile:
    """Reads an item file's JSON, or refuses it and names the first fault."""
    try:
        return ItemFile.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        message = f"{place}: {first['msg']}." if place else f"{first['msg']}."
        raise Refusal(message, "bad_item_file") from None


@transaction.atomic
def create_item(workspace: Workspace, described: ItemFile, *, note: str = "", by: User | None) -> Item:
    """Stores the described item, with its criteria as version 1."""
    require_role(by, workspace.pk)
    item = workspace.items.create(created_by=by, **described.model_dump(include=set(DESCRIBING_FIELDS)))
    save_version(
        item, criteria=described.criteria, guidance=described.guidance, note=note, edition=0, by=None
    )
    item.refresh_from_db()
    return item
