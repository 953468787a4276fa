from datetime import datetime
from typing import Annotated, Any

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery, prefetch_related_objects
from ninja import Query, Router, Schema, Status
from pydantic import Field, create_model

from cdp.accounts.access import get_workspace
from cdp.accounts.models import User
from cdp.api.auth import ApiRequest
from cdp.api.bodies import Edition, Sent, checked
from cdp.api.errors import invalid
from cdp.api.paging import paged_with
from cdp.api.routes.criteria import Criteria, Guidance
from cdp.refusal import Refusal, StaleEdit
from cdp.text.languages import ENGLISH, Language
from criteria.models import Version
from criteria.versions import save_version
from items import editing, shelving
from items.access import get_item
from items.asking import ANSWER_FIRST, AsksFor
from items.forms import ItemForm
from items.models import (
    DESCRIBING_FIELDS,
    MAX_ID_CHARACTERS,
    MAX_TAG_CHARACTERS,
    MOST_TAGS,
    TEXT_FIELDS,
    Item,
)
from scoring.signoff.standing import Stage, standings_of

router = Router(tags=["Items"])

OwnId = Annotated[str, Field(max_length=MAX_ID_CHARACTERS, description="Your own id for it.")]
ItemLanguage = Annotated[Language, Field(description="What its students read, and ProctorBot writes.")]
ItemAsksFor = Annotated[AsksFor, Field(description="Whether students give an answer before they explain.")]
Tags = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=MAX_TAG_CHARACTERS)]],
    Field(max_length=MOST_TAGS, description="All its tags: any others are taken off."),
]
OwnerEmail = Annotated[
    str, Field(max_length=254, description="Of a creator or admin, who becomes its owner.")
]


def _text_fields(*, may_be_required: bool) -> dict[str, Any]:
    """An item's text fields, with the limits that its form gives them."""
    fields: dict[str, Any] = ItemForm(None, None, Item()).fields
    return {
        name: (
            Annotated[str, Field(max_length=fields[name].max_length)],
            ... if may_be_required and fields[name].required else "",
        )
        for name in TEXT_FIELDS
    }


_NewText: Any = create_model("NewText", __base__=Sent, **_text_fields(may_be_required=True))
_ChangedText: Any = create_model("ChangedText", __base__=Sent, **_text_fields(may_be_required=False))
_ShownText: Any = create_model("ShownText", __base__=Schema, **dict.fromkeys(TEXT_FIELDS, (str, ...)))  # type: ignore[call-overload]


class ItemIn(_NewText):
    language: ItemLanguage = ENGLISH
    asks_for: ItemAsksFor = ANSWER_FIRST
    external_id: OwnId = ""
    criteria: Criteria | None = Field(None, description="Saved as version 1.")
    guidance: Guidance = ""
    tags: Tags = []
    owner_email: OwnerEmail = ""


class ItemChangeIn(_ChangedText):
    language: ItemLanguage = ENGLISH
    asks_for: ItemAsksFor = ANSWER_FIRST
    external_id: OwnId = ""
    tags: Tags = []
    owner_email: OwnerEmail = ""
    edition: Edition


class ItemFilter(Sent):
    external_id: str | None = Field(None, description="Only the item with this id of your own.")
    archived: bool = Field(False, description="The archived items instead. `external_id` finds either kind.")


class ItemOut(_ShownText):
    id: int
    workspace_id: int
    external_id: str
    language: ItemLanguage
    asks_for: ItemAsksFor
    edition: int = Field(description="Counts the saves of its text.")
    version: int | None = Field(description="The number of its current criteria.")
    state: Stage = Field(description="How far it has come, as on the bank's page.")
    has_figure: bool
    tags: list[str]
    owner: str | None = Field(description="Their name.")
    created_at: datetime
    updated_at: datetime

    @staticmethod
    def resolve_has_figure(item: Item) -> bool:
        return item.figure_id is not None

    @staticmethod
    def resolve_owner(item: Item) -> str | None:
        return item.owner.name if item.owner else None

    @staticmethod
    def resolve_tags(item: Item) -> list[str]:
        return [tag.name for tag in item.tags.all()]


def _shown(items: QuerySet[Item]) -> QuerySet[Item]:
    current = Version.objects.filter(item=OuterRef("pk")).values("number")[:1]
    return items.annotate(version=Subquery(current)).select_related("workspace", "owner").order_by("pk")


def _with_states(items: list[Any]) -> list[Item]:
    standings = standings_of(items)
    prefetch_related_objects(items, "tags")
    for item in items:
        item.state = standings[item.pk].stage
    return items


def _as_it_stands(item: Item) -> Item:
    return _with_states(list(_shown(Item.objects.filter(pk=item.pk))))[0]


def _checked_text(item: Item, sent: dict[str, Any]) -> dict[str, Any]:
    """The item's text with what was sent, if its form would accept that."""
    typed = {name: sent.get(name, getattr(item, name)) for name in DESCRIBING_FIELDS}
    cleaned = checked(ItemForm(typed, None, item))
    return {name: cleaned[name] for name in DESCRIBING_FIELDS}


def _shelve(item: Item, body: ItemIn | ItemChangeIn, by: User) -> None:
    """Gives the item the owner and the tags that were sent, if any were."""
    workspace = item.workspace
    if "owner_email" in body.model_fields_set:
        owner = shelving.creators_of(workspace).filter(email__iexact=body.owner_email).first()
        shelving.set_owner(workspace, [item.pk], owner, by=by)
    if "tags" in body.model_fields_set:
        shelving.set_tags(item, body.tags, by=by)


@router.get("/workspaces/{workspace_id}/items", response=list[ItemOut], summary="List items")
@paged_with(_with_states)
def list_items(request: ApiRequest, workspace_id: int, wanted: Query[ItemFilter]) -> QuerySet[Item]:
    items = _shown(get_workspace(request, workspace_id).items.all())
    if wanted.external_id is not None:
        return items.filter(external_id=wanted.external_id)
    return items.filter(archived_at__isnull=not wanted.archived)


@router.post("/workspaces/{workspace_id}/items", response={201: ItemOut, 200: ItemOut}, summary="Add an item")
def add_item(request: ApiRequest, workspace_id: int, body: ItemIn) -> Status[Item]:
    """Sending the same item again adds no second one, and answers 200."""
    workspace = get_workspace(request, workspace_id)
    text = _checked_text(Item(workspace=workspace), body.model_dump())
    if body.guidance and not body.criteria:
        raise invalid("criteria", "Guidance is saved with criteria, so send at least one")

    with transaction.atomic():
        item, is_new = editing.add_item(
            workspace, figure=None, external_id=body.external_id, by=request.user, **text
        )
        try:
            if body.criteria:
                save_version(item, criteria=body.criteria, guidance=body.guidance, edition=0, by=request.user)
        except StaleEdit:
            message = f"You already added this as item {item.pk}, with other criteria. Save a new version."
            raise Refusal(message, "already_here") from None
        _shelve(item, body, request.user)
    return Status(201 if is_new else 200, _as_it_stands(item))


@router.get("/items/{item_id}", response=ItemOut, summary="Read an item")
def read_item(request: ApiRequest, item_id: int) -> Item:
    return _as_it_stands(get_item(request, item_id))


@router.patch("/items/{item_id}", response=ItemOut, summary="Edit an item")
def edit_item(request: ApiRequest, item_id: int, body: ItemChangeIn) -> Item:
    """Changes only the fields that you send."""
    item = get_item(request, item_id)
    sent = body.model_dump(exclude_unset=True)
    fields = _checked_text(item, sent) | {"external_id": sent.get("external_id", item.external_id)}
    with transaction.atomic():
        # Tags take this lock, and it must come before the item's.
        item.workspace.lock()
        editing.save_item(item, edition=body.edition, figure=item.figure, by=request.user, **fields)
        _shelve(item, body, request.user)
    return _as_it_stands(item)


@router.post("/items/{item_id}/archive", response=ItemOut, summary="Archive an item")
def archive_item(request: ApiRequest, item_id: int) -> Item:
    """Nothing in it is lost. Until it is restored, it cannot be reworded, run or scored with."""
    item = get_item(request, item_id)
    editing.archive_item(item, by=request.user)
    return _as_it_stands(item)


@router.post("/items/{item_id}/restore", response=ItemOut, summary="Restore an item")
def restore_item(request: ApiRequest, item_id: int) -> Item:
    item = get_item(request, item_id)
    editing.restore_item(item, by=request.user)
    return _as_it_stands(item)
