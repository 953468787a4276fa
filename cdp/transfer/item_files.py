"""Items described in a JSON file, as the demo and the commands use them."""

from typing import Annotated

from django.db import transaction
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from cdp.accounts.models import User, Workspace
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA
from criteria.versions import save_version
from items.models import Item

MAX_ITEM_FILE_BYTES = 2**20

Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Criterion = Annotated[str, StringConstraints(min_length=1, max_length=MAX_CRITERION_CHARACTERS)]


class ItemFileError(Exception):
    pass


class ItemFile(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    title: Text = "Untitled"
    problem: Annotated[str, StringConstraints(min_length=1)]
    answer: Text = ""
    standard_code: Text = ""
    grade: Text = ""
    figure_description: Text = ""
    criteria: Annotated[list[Criterion], Field(min_length=1, max_length=MOST_CRITERIA, fail_fast=True)]
    guidance: Text = ""


def read_item_file(text: str) -> ItemFile:
    try:
        return ItemFile.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise ItemFileError(f"{place}: {first['msg']}." if place else f"{first['msg']}.") from None


@transaction.atomic
def create_item(workspace: Workspace, described: ItemFile, *, note: str = "", by: User | None) -> Item:
    item = workspace.items.create(created_by=by, **described.model_dump(exclude={"criteria", "guidance"}))
    save_version(
        item, criteria=described.criteria, guidance=described.guidance, note=note, edition=0, by=None
    )
    item.refresh_from_db()
    return item
