"""A person's decisions on responses that have no label, and undoing them."""

from dataclasses import dataclass

from django.core import signing
from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import StaleEdit
from datasets.content import Content, FollowUp
from datasets.models import Response
from datasets.responses import change_response, put_back_response, remove_response
from items.editing import lock

UNDO_DEPTH = 50
# The history is posted with every decision, and Django refuses a form of over 2.5 MB.
MOST_HISTORY_CHARACTERS = 500_000


@dataclass
class ReviewDecision:
    """One decision, with what it takes to undo it. Texts are a Content's `parts`."""

    response_id: int
    edition: int
    rejected: bool = False
    replaced_text: list[str] | None = None
    typed_text: list[str] | None = None


def read_history(posted: str) -> list[ReviewDecision]:
    """The decisions that a page can undo. It carries its own, so two tabs never undo each other's work."""
    try:
        return [ReviewDecision(**fields) for fields in signing.loads(posted, salt=__name__)]
    except signing.BadSignature:
        return []


def write_history(steps: list[ReviewDecision]) -> str:
    """Signs the latest steps that fit, for the page to carry. Gives "" if there are none."""
    steps = steps[-UNDO_DEPTH:]
    while steps:
        written = signing.dumps([vars(step) for step in steps], salt=__name__, compress=True)
        if len(written) <= MOST_HISTORY_CHARACTERS:
            return written
        steps = steps[1:]
    return ""


@transaction.atomic
def give_label(
    response: Response, label: str, *, typed: Content | None, edition: int | None, by: User
) -> ReviewDecision:
    """Labels the response, with the text that was typed in the editor if it was open."""
    require_role(by, response.item.workspace_id)
    _reload(response)
    if response.archived_at or response.edition != edition:
        raise StaleEdit

    before = response.content
    change_response(response, edition=edition, label=label, content=typed, by=by)
    if typed is None or typed == before:
        return ReviewDecision(response.pk, response.edition)
    return ReviewDecision(response.pk, response.edition, replaced_text=before.parts, typed_text=typed.parts)


@transaction.atomic
def reject(response: Response, *, typed: Content | None, by: User) -> ReviewDecision:
    """Removes a response that has no label. What was typed in the editor is kept only for undoing."""
    require_role(by, response.item.workspace_id)
    _reload(response)
    if response.label or response.archived_at:
        raise StaleEdit

    remove_response(response, by=by)
    typed_text = typed.parts if typed and typed != response.content else None
    return ReviewDecision(response.pk, response.edition, rejected=True, typed_text=typed_text)


@transaction.atomic
def undo(response: Response, step: ReviewDecision, *, by: User) -> None:
    """Puts the response back as it was before the step, unless someone has changed it since."""
    require_role(by, response.item.workspace_id)
    _reload(response)
    if response.edition != step.edition or bool(response.archived_at) != step.rejected:
        raise StaleEdit

    if step.rejected:
        put_back_response(response, by=by)
    else:
        earlier = content_of(step.replaced_text) if step.replaced_text else None
        change_response(response, edition=step.edition, label="", content=earlier, by=by)


def content_of(parts: list[str]) -> Content:
    answer, explanation, *turns = parts
    return Content(answer, explanation, tuple(map(FollowUp, turns[::2], turns[1::2])))


def _reload(response: Response) -> None:
    lock(response.item)
    response.refresh_from_db()
    if response.erased or response.sealed:
        raise StaleEdit
