from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field

from cdp.api.auth import ApiRequest
from cdp.api.bodies import PLAIN_NEWLINES, Sent
from cdp.api.paging import paged
from cdp.transfer.item_files import Criterion
from criteria.models import MAX_CRITERION_CHARACTERS, MAX_NOTE_CHARACTERS, MOST_CRITERIA, Version
from criteria.versions import save_version
from items.access import get_item

router = Router(tags=["Criteria"])

Criteria = Annotated[
    list[Annotated[Criterion, PLAIN_NEWLINES]], Field(min_length=1, max_length=MOST_CRITERIA, fail_fast=True)
]
Guidance = Annotated[
    str,
    Field(
        max_length=MAX_CRITERION_CHARACTERS, description="Accepted alternatives, and notes for the scorer."
    ),
    PLAIN_NEWLINES,
]


class VersionIn(Sent):
    edition: int = Field(ge=0, description="The `number` of the version that you edited, or 0 for the first.")
    criteria: Criteria = Field(description="A response is complete when it meets them all.")
    guidance: Guidance = ""
    note: str = Field("", max_length=MAX_NOTE_CHARACTERS, description="What changed.")


class VersionOut(Schema):
    number: int
    criteria: list[str]
    criterion_ids: list[int] = Field(
        description="Each follows its criterion through rewording and reordering."
    )
    guidance: str
    note: str
    author: str
    created_at: datetime

    @staticmethod
    def resolve_author(version: Version) -> str:
        return version.writer


@router.get("/items/{item_id}/versions", response=list[VersionOut], summary="List versions")
@paged
def list_versions(request: ApiRequest, item_id: int) -> QuerySet[Version]:
    """Newest first, so the first is the current one."""
    return get_item(request, item_id).versions.select_related("author")


@router.post(
    "/items/{item_id}/versions", response={201: VersionOut, 200: VersionOut}, summary="Save the criteria"
)
def add_version(request: ApiRequest, item_id: int, body: VersionIn) -> Status[Version]:
    """Adds a version. If the current one already has this wording, that is the answer, with 200."""
    item = get_item(request, item_id)
    before = item.versions.count()
    version = save_version(item, by=request.user, **body.model_dump())
    return Status(201 if version.number > before else 200, version)


@router.get("/items/{item_id}/versions/{number}", response=VersionOut, summary="Read a version")
def read_version(request: ApiRequest, item_id: int, number: int) -> Version:
    return get_object_or_404(get_item(request, item_id).versions, number=number)
