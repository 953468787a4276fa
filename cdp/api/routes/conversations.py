from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Query, Router
from pydantic import BaseModel, Field

from cdp.accounts.access import get_workspace
from cdp.accounts.models import Role
from cdp.api.auth import ANY_TOKEN, FULL_TOKEN, ApiRequest
from cdp.api.errors import invalid
from cdp.api.idempotency import TAKES_KEY, once
from cdp.api.paging import paged
from cdp.api.students.crowding import room_for
from cdp.api.students.sent import ConversationIn, ConversationQuery, StudentIn, TurnIn
from cdp.api.students.support import support_if_refused
from cdp.api.students.talk import ConversationOut, ListedConversationOut, described
from cdp.privacy.erasing import erase_conversations
from cdp.refusal import Refusal
from items.access import get_item
from items.figures import figure_response
from items.models import Item
from proctor import conversations, platforms
from proctor.models import Conversation
from proctor.turnstile import few_at_a_time
from scoring.signoff.standing import standing_of

router = Router(tags=["Conversations"], auth=ANY_TOKEN)


class ErasedOut(BaseModel):
    erased: int = Field(description="How many conversations and scored responses this call erased.")


@router.post(
    "/items/{item_id}/conversations",
    response={201: ConversationOut},
    summary="Start a conversation",
    openapi_extra=TAKES_KEY,
)
def start_conversation(request: ApiRequest, item_id: int, body: ConversationIn) -> dict[str, Any]:
    """Begins on the item's approval, with any answer that it asks for. Gives ProctorBot's opening."""
    with few_at_a_time():
        item = get_item(request, item_id)
        conversation_id = _start(request, item, body)
        return described(request, _get_conversation(request, conversation_id), standing_of(item))


@router.post(
    "/conversations/{conversation_id}/turns",
    response=ConversationOut,
    summary="Send a student's turn",
    openapi_extra=TAKES_KEY,
)
def send_turn(request: ApiRequest, conversation_id: int, body: TurnIn) -> dict[str, Any]:
    """Waits for the checked reply. The same `number` and `text`, sent again, cost nothing more."""
    with room_for(1):
        with few_at_a_time():
            conversation = _get_conversation(request, conversation_id)
            with support_if_refused([body.text], conversation.bot.item):
                turn_id = _relay(request, conversation, body)

        standing = platforms.wait_for_answers([turn_id], lambda: standing_of(conversation.bot.item))
        with few_at_a_time():
            return described(request, conversation, standing)


@router.get("/conversations/{conversation_id}", response=ConversationOut, summary="Read a conversation")
def get_conversation(request: ApiRequest, conversation_id: int) -> dict[str, Any]:
    """Also reads a scored response. A token limited to scoring reads only what its person sent by API."""
    conversation = _get_conversation(request, conversation_id)
    return described(request, conversation, standing_of(conversation.bot.item))


@router.get("/conversations/{conversation_id}/figure", summary="Fetch a conversation's picture")
def get_conversation_figure(request: ApiRequest, conversation_id: int) -> HttpResponse:
    """The picture that goes with its problem, as an image and not as JSON."""
    return figure_response(_get_conversation(request, conversation_id).bot.figure)


@router.get(
    "/items/{item_id}/conversations", response=list[ListedConversationOut], summary="List conversations"
)
@paged
def list_conversations(
    request: ApiRequest, item_id: int, wanted: Query[ConversationQuery]
) -> QuerySet[Conversation]:
    """Newest first, with scored responses among them."""
    listed = _reachable(request).filter(bot__item=get_item(request, item_id)).select_related("link")
    if wanted.reference:
        listed = listed.filter(code=wanted.reference)
    return listed.exclude(flag="") if wanted.flagged else listed


@router.post(
    "/conversations/{conversation_id}/erase",
    response=ErasedOut,
    summary="Erase a conversation",
    auth=FULL_TOKEN,
)
def erase_conversation(request: ApiRequest, conversation_id: int) -> ErasedOut:
    """For admins. Destroys its text, and every response and hint case that was made from it."""
    workspace = _get_conversation(request, conversation_id).bot.item.workspace
    chosen = Conversation.objects.filter(pk=conversation_id)
    return ErasedOut(erased=erase_conversations(workspace, chosen, by=request.user))


@router.post(
    "/workspaces/{workspace_id}/erase-student", response=ErasedOut, summary="Erase a student", auth=FULL_TOKEN
)
def erase_student(request: ApiRequest, workspace_id: int, body: StudentIn) -> ErasedOut:
    """For admins. Erases all that came through the API with this reference, on any item, by any token."""
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    theirs = platforms.api_conversations().filter(code=body.reference)
    return ErasedOut(erased=erase_conversations(workspace, theirs, by=request.user))


def _start(request: ApiRequest, item: Item, body: ConversationIn) -> int:
    def start() -> int:
        answer = body.initial_answer or None
        return platforms.start_conversation(
            item, answer=answer, reference=body.reference, most_turns=body.most_turns, by=request.user
        ).pk

    try:
        with support_if_refused([body.initial_answer], item):
            return once(request, start)
    except Refusal as refusal:
        if refusal.code == conversations.ANSWER_MISFITS:
            raise invalid("initial_answer", str(refusal).removesuffix(".")) from None
        raise


def _relay(request: ApiRequest, conversation: Conversation, body: TurnIn) -> int:
    try:
        return once(
            request, lambda: platforms.relay_turn(conversation, body.number, body.text, by=request.user).pk
        )
    except Refusal:
        # As on the students' page, words that are not taken still raise the alert.
        if conversation.came_by_api:
            conversations.listen(conversation, body.text)
        raise


def _reachable(request: ApiRequest) -> QuerySet[Conversation]:
    if request.auth.scoring_only:
        return platforms.api_conversations().filter(link__created_by=request.user)
    return Conversation.objects.filter(link__isnull=False)


def _get_conversation(request: ApiRequest, conversation_id: int) -> Conversation:
    conversation = get_object_or_404(_reachable(request).select_related("bot", "link"), pk=conversation_id)
    conversation.bot.item = get_item(request, conversation.bot.item_id)
    return conversation
