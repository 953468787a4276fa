"""A worker answers a student's turn, and pays for it."""

import time
from collections.abc import Collection
from concurrent import futures
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from cdp.jobs import spending
from cdp.jobs.calling import Caller
from cdp.jobs.reserving import MonthlyBudget
from cdp.refusal import Refusal
from proctor.bots import player_of
from proctor.conversations import flag_late_filters, give_up, store_answer, taking_turns
from proctor.models import Conversation, Turn
from proctor.turns import Played

# Scoring, two drafts and three critiques, each with room for retries.
CALLS_A_TURN = 30
TICK_SECONDS = 0.03
ABANDONED_CALL_SECONDS = 60


@dataclass(frozen=True)
class Answering:
    """A turn whose reply is being made."""

    turn: Turn
    caller: Caller
    budget: MonthlyBudget
    playing: futures.Future[Played]

    def wait_for(self, work: Collection[futures.Future], seconds: float) -> None:
        """Under a cap, this thread reserves the turn's calls while it waits."""
        deadline = time.monotonic() + seconds
        tick = TICK_SECONDS if self.budget.is_capped else ABANDONED_CALL_SECONDS
        while futures.wait(work, tick).not_done and time.monotonic() < deadline:
            if self.budget.needs_settling:
                with taking_turns(), self.budget.settling():
                    self.record_usage()

    def record_usage(self) -> None:
        spending.record(self.budget.workspace_id, self.budget.item_id, self.caller.take_usage())


def answer(turn_id: int) -> None:
    with taking_turns():
        answering = _begin(turn_id)
    if answering is None:
        return
    caller, budget = answering.caller, answering.budget
    try:
        answering.wait_for([answering.playing], float("inf"))
    finally:
        caller.halt()
    abandoned = caller.open_calls

    with taking_turns(), budget.settling(), transaction.atomic():
        store_answer(answering.turn, answering.playing.result())
        answering.record_usage()

    # Abandoned calls are billed like any other.
    if abandoned:
        answering.wait_for(abandoned, ABANDONED_CALL_SECONDS)
        with taking_turns():
            with budget.settling():
                answering.record_usage()
            budget.close()
    if caller.filtered:
        with taking_turns():
            flag_late_filters(answering.turn, caller.filtered)


def _begin(turn_id: int) -> Answering | None:
    unclaimed = Turn.objects.filter(pk=turn_id, claimed_at=None, answered_at=None)
    if not unclaimed.update(claimed_at=timezone.now()):
        return None
    related = Conversation.objects.select_related("bot__item", "bot__version", "bot__tested_in")
    conversation = related.prefetch_related("turns").get(turns=turn_id)
    *earlier, turn = conversation.turns.all()
    if turn.pk != turn_id:
        # It was given up on just after the claim, and the student has moved on.
        return None

    item = conversation.bot.item
    room = spending.room_of(item.workspace_id)
    try:
        player, choices = player_of(conversation.bot, room)
        budget = MonthlyBudget(room, item.pk, choices, urgent=True)
        caller = Caller(choices, max_calls=CALLS_A_TURN, budget=budget, urgent=True)
        caller.share_limits()
    except Refusal as cause:
        give_up(turn, str(cause))
        return None
    playing = caller.start(player.play(caller, conversation.content(), earlier))
    return Answering(turn, caller, budget, playing)
