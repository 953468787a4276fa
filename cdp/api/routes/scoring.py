from collections.abc import Sequence
from typing import Any

from ninja import Router

from cdp.api.auth import ANY_TOKEN, ApiRequest
from cdp.api.idempotency import TAKES_KEY, once
from cdp.api.students.crowding import room_for
from cdp.api.students.scores import ScoreBatchOut, ScoreOut, scored_response_of, warnings_about
from cdp.api.students.sent import ScoreBatchIn, ScoreIn
from cdp.api.students.support import support_if_refused
from items.access import get_item
from items.models import Item
from proctor import platforms
from proctor.models import Link, Turn
from proctor.turnstile import few_at_a_time
from scoring.signoff.standing import standing_of

router = Router(tags=["Scoring"], auth=ANY_TOKEN)


@router.post("/items/{item_id}/score", response=ScoreOut, summary="Score a response", openapi_extra=TAKES_KEY)
def score_response(request: ApiRequest, item_id: int, body: ScoreIn) -> dict[str, Any]:
    """Scores with the item's approval, and waits for the verdicts. With no approval it refuses.

    The response is stored among the item's conversations.
    """
    approved_by, [result] = _score(request, item_id, [body.submission()])
    return approved_by | result


@router.post(
    "/items/{item_id}/score-batch", response=ScoreBatchOut, summary="Score a batch", openapi_extra=TAKES_KEY
)
def score_batch(request: ApiRequest, item_id: int, body: ScoreBatchIn) -> dict[str, Any]:
    """Scores several responses at once. One that cannot be scored is null, and the others still count."""
    submissions = [each.submission(f"responses[{place}].") for place, each in enumerate(body.responses)]
    approved_by, results = _score(request, item_id, submissions)
    return approved_by | {"results": results}


def _score(
    request: ApiRequest, item_id: int, submissions: Sequence[platforms.Submission]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The fields that say which approval scored them, and each one's result."""
    with room_for(len(submissions)):
        with few_at_a_time():
            item = get_item(request, item_id)
            turn_ids = _submit(request, item, submissions)

        link, standing = platforms.wait_for_answers(turn_ids, lambda: (_link_of(turn_ids), standing_of(item)))
        with few_at_a_time():
            turns = Turn.objects.select_related("conversation").order_by().in_bulk(turn_ids)

    approval_id = link.api_approval_id
    approved_by = {"approval": approval_id, "warnings": warnings_about(approval_id, standing)}
    return approved_by, [scored_response_of(turns[turn_id], link.bot) for turn_id in turn_ids]


def _submit(request: ApiRequest, item: Item, submissions: Sequence[platforms.Submission]) -> list[int]:
    def submit() -> list[int]:
        return [turn.pk for turn in platforms.submit_for_scoring(item, submissions, by=request.user)]

    with support_if_refused(
        [text for each in submissions for text in platforms.typed_in(each.content)], item
    ):
        return once(request, submit)


def _link_of(turn_ids: list[int]) -> Link:
    return Link.objects.select_related("bot").get(conversations__turns=turn_ids[0])
