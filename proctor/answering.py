"""A worker answers a student's turn, and pays for it."""

from concurrent.futures import Future

from django.db import transaction
from django.utils import timezone

from cdp.jobs import spending
from cdp.jobs.calling import Caller
from cdp.llm.types import ProviderError
from cdp.refusal import Refusal
from proctor.bots import player_of
from proctor.conversations import give_up, store_answer, taking_turns
from proctor.models import Conversation, Turn
from proctor.turns import Played

# Scoring, two drafts and three critiques, each with room for retries.
CALLS_A_TURN = 30


def answer(turn_id: int) -> None:
    with taking_turns():
        begun = _begin(turn_id)
    if begun is None:
        return
    turn, caller, playing = begun
    played, item = playing.result(), turn.conversation.bot.item
    caller.halt()
    with taking_turns(), transaction.atomic():
        store_answer(turn, played)
        spending.record(item.workspace_id, item.pk, caller.take_usage())
    if (abandoned := caller.final_usage()).calls:
        with taking_turns():
            spending.record(item.workspace_id, item.pk, abandoned)


def _begin(turn_id: int) -> tuple[Turn, Caller, Future[Played]] | None:
    unclaimed = Turn.objects.filter(pk=turn_id, claimed_at=None, answered_at=None)
    if not unclaimed.update(claimed_at=timezone.now()):
        return None
    related = Conversation.objects.select_related("bot__item", "bot__version", "bot__tested_in")
    conversation = related.prefetch_related("turns").get(turns=turn_id)
    bot, (*earlier, turn) = conversation.bot, conversation.turns.all()
    if turn.pk != turn_id:
        # It was given up on just after the claim, and the student has moved on.
        return None
    try:
        player, choices = player_of(bot)
        allowed = spending.calls_allowed(bot.item.workspace_id, CALLS_A_TURN, choices)
        if choices and not allowed:
            raise ProviderError("The workspace has reached its monthly cap.")
        caller = Caller(choices, max_calls=allowed, urgent=True)
        caller.share_limits()
    except Refusal as cause:
        give_up(turn, str(cause))
        return None
    return turn, caller, caller.start(player.play(caller, conversation.content(), earlier))
