from dataclasses import fields
from datetime import datetime
from typing import Annotated, Any

from ninja import Router, Schema
from pydantic import Field

from cdp.api.auth import ApiRequest
from cdp.api.bodies import PLAIN_NEWLINES, Sent
from cdp.api.errors import ApiError, invalid
from items.access import get_item
from items.models import Item
from scoring.models import MAX_REASON_CHARACTERS
from scoring.signoff.approval import approve
from scoring.signoff.standing import Doubts, standing_of

router = Router(tags=["Approval"])

DOUBTS = [field.name for field in fields(Doubts)]


class ApprovalIn(Sent):
    run_id: int = Field(description="The item's latest finished run, which you have checked.")
    reason: Annotated[str, Field(max_length=MAX_REASON_CHARACTERS), PLAIN_NEWLINES] = Field(
        "", description="Why you approve it, which is needed unless a sealed set has confirmed it."
    )


class ApprovalOut(Schema):
    id: int
    run_id: int
    confirmation_id: int | None = Field(description="The run on the sealed set that confirmed it.")
    version: int = Field(validation_alias="run.version.number")
    criteria: list[str] = Field(validation_alias="run.rubric.criteria", description="As they were approved.")
    scorer: str = Field(validation_alias="run.scorer_short_name")
    reason: str
    approved_by: str = Field(validation_alias="approved_by.name")
    created_at: datetime
    doubts: list[str] = Field(
        description=f"What has since spoken against it, from `{'`, `'.join(DOUBTS)}`. Empty while it stands."
    )


def _approval_of(item: Item) -> Any:
    standing = standing_of(item)
    if standing.approval is None:
        raise ApiError(404, "not_approved", "This item has not been approved.")

    approval: Any = standing.approval
    approval.doubts = [name for name in DOUBTS if getattr(standing.doubts, name)]
    return approval


@router.get("/items/{item_id}/approval", response=ApprovalOut, summary="Read an item's approval")
def read_approval(request: ApiRequest, item_id: int) -> Any:
    """The latest one, which is what students are scored by."""
    return _approval_of(get_item(request, item_id))


@router.post("/items/{item_id}/approval", response=ApprovalOut, summary="Approve an item")
def approve_item(request: ApiRequest, item_id: int, body: ApprovalIn) -> Any:
    """Approves in your name, under the same rules as the page. Sending it twice approves once."""
    item = get_item(request, item_id)
    run = item.runs.filter(pk=body.run_id).first()
    if run is None:
        raise invalid("run_id", "This item has no such run")

    approve(run, reason=body.reason, by=request.user)
    return _approval_of(item)
