from datetime import datetime
from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet
from ninja import Query, Router, Schema, Status
from pydantic import Field

from cdp.api.auth import ApiRequest
from cdp.api.bodies import Edition, Sent
from cdp.api.errors import invalid
from cdp.api.idempotency import TAKES_KEY, once
from cdp.api.paging import paged
from cdp.api.routes.contents import ContentIn, ContentOut
from cdp.api.routes.sheet_rows import Label, ResponseIn, sheet_rows
from cdp.refusal import Refusal
from datasets import responses as actions
from datasets.access import get_response
from datasets.finding import find_responses
from datasets.importing import importer
from datasets.importing.planning import ImportPlan
from datasets.models import Origin, Response
from datasets.sheets.cells import MAX_ROWS
from items.access import get_item

router = Router(tags=["Responses"])


class ImportIn(Sent):
    responses: list[ResponseIn] = Field(min_length=1, max_length=MAX_ROWS, fail_fast=True)
    sealed: bool = Field(False, description="Put them straight into the sealed set. Each needs a label.")
    replace_edits: bool = Field(False, description="Also update those that were edited in CDP or by `PATCH`.")


class ResponseChangeIn(ContentIn):
    label: Label | None = None
    edition: Edition


class ResponseFilter(Sent):
    show: Literal[Label, "unlabelled", "removed"] | None = Field(
        None, description="By default, all but removed."
    )
    q: str = Field("", max_length=200, description="Only those that hold this text.")
    external_id: str | None = Field(None, description="Only the one with this id of your own.")


class ResponseOut(ContentOut):
    id: int
    item_id: int
    external_id: str
    edition: int
    label: Label | None
    labelled_by: str = Field(validation_alias="labeller")
    label_credit: str
    rater_labels: dict[str, str]
    criterion_labels: dict[str, dict[str, bool]]
    groups: dict[str, str]
    origin: Origin
    removed: bool
    created_at: datetime

    @staticmethod
    def resolve_label(response: Response) -> str | None:
        return response.label or None

    @staticmethod
    def resolve_removed(response: Response) -> bool:
        return response.archived_at is not None


class ImportOut(Schema):
    added: int
    updated: int = Field(description="Found by `external_id` and changed, or given their first label.")
    unchanged: int = Field(description="Already here.")
    edited: list[int] = Field(
        description="Positions, from 0, of those that differ from an edit. It stands unless `replace_edits`."
    )
    withheld: int = Field(description="Left alone, because that `external_id` is sealed or erased.")
    other_labels: list[int] = Field(
        description="The positions, from 0, of those that are here with another label, which stays."
    )


@router.get("/items/{item_id}/responses", response=list[ResponseOut], summary="List responses")
@paged
def list_responses(request: ApiRequest, item_id: int, wanted: Query[ResponseFilter]) -> QuerySet[Response]:
    """Oldest first. Sealed responses are never among them."""
    responses = find_responses(get_item(request, item_id), wanted.show or "", wanted.q)
    if wanted.external_id is not None:
        responses = responses.filter(external_id=wanted.external_id)
    return responses.prefetch_related("labelled_by").order_by("pk")


@router.post(
    "/items/{item_id}/responses", response={201: ResponseOut, 200: ResponseOut}, summary="Add a response"
)
def add_response(request: ApiRequest, item_id: int, body: ResponseIn) -> Status[Response]:
    """If it is already here, that is the answer, with 200. A copy of a sealed response is refused."""
    item = get_item(request, item_id)
    (row,) = sheet_rows(item, [body], "")
    same_text = Q(fingerprint=row.content.fingerprint) | Q(first_fingerprint=row.content.fingerprint)
    alike = Q(external_id=row.external_id) if row.external_id else same_text

    with transaction.atomic():
        plan = importer.import_responses(item, [row], by=request.user)
        stored = item.responses.filter(alike, erased=False).last()
        if stored is None:
            raise Refusal("That matches a sealed or erased response, so it was not added.", "withheld")
        if plan.updates or plan.edited or plan.other_label_rows:
            message = f"That is already here as response {stored.pk}, and differs. Edit it, or import it."
            raise Refusal(message, "already_here")
    return Status(201 if plan.new else 200, stored)


@router.post(
    "/items/{item_id}/responses/import",
    response=ImportOut,
    summary="Import many responses",
    openapi_extra=TAKES_KEY,
)
def import_responses(request: ApiRequest, item_id: int, body: ImportIn) -> dict[str, object]:
    """Works as importing a sheet does: all or nothing, and nothing twice.

    A response whose `external_id` is already here is updated, unless it was edited here.
    A refusal counts rows from 1.
    """
    item = get_item(request, item_id)
    rows = sheet_rows(item, body.responses, "responses[{}].")

    def act() -> dict[str, object]:
        plan = importer.import_responses(
            item, rows, sealed=body.sealed, replace_edits=body.replace_edits, by=request.user
        )
        return _counts(plan, len(rows))

    return once(request, act)


def _counts(plan: ImportPlan, sent: int) -> dict[str, object]:
    updated = len(plan.updates) + len(plan.first_labels)
    return {
        "added": len(plan.new),
        "updated": updated,
        "unchanged": sent - len(plan.new) - updated - plan.withheld,
        "edited": [each.row.row - 1 for each in plan.edited],
        "withheld": plan.withheld,
        "other_labels": [row - 1 for row in plan.other_label_rows],
    }


@router.get("/responses/{response_id}", response=ResponseOut, summary="Read a response")
def read_response(request: ApiRequest, response_id: int) -> Response:
    return get_response(request, response_id)


@router.patch("/responses/{response_id}", response=ResponseOut, summary="Edit or label a response")
def edit_response(request: ApiRequest, response_id: int, body: ResponseChangeIn) -> Response:
    """Changes only the fields that you send. A `label` of null takes the label away."""
    response = get_response(request, response_id)
    sent = body.model_dump(exclude_unset=True, exclude={"edition"})
    if not sent:
        raise invalid("body", "Send a label, or some text to change")

    label = sent.pop("label", response.label) or ""
    stored = {name: getattr(response, name) for name in ContentIn.model_fields}
    content = ContentIn(**stored | sent).content() if sent else None

    with transaction.atomic():
        actions.change_response(response, edition=body.edition, label=label, content=content, by=request.user)
        if not Response.objects.contains(response):
            raise Refusal("That would match a sealed response, so nothing was saved.", "withheld")
    return response


@router.post("/responses/{response_id}/remove", response=ResponseOut, summary="Remove a response")
def remove_response(request: ApiRequest, response_id: int) -> Response:
    """Takes it out of the working set. Its text is kept, so that it can be put back."""
    response = get_response(request, response_id)
    actions.remove_response(response, by=request.user)
    return response


@router.post("/responses/{response_id}/put-back", response=ResponseOut, summary="Put a response back")
def put_back_response(request: ApiRequest, response_id: int) -> Response:
    response = get_response(request, response_id)
    actions.put_back_response(response, by=request.user)
    return response
