"""A worker's part in a turn: it claims the turn, runs ProctorBot, and stores the answer with its cost."""

import time
from collections.abc import Callable, Collection, Coroutine
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cdp.connections import spending
from cdp.connections.calling import Caller
from cdp.connections.choices import LOCAL, Pin
from cdp.connections.local_model import holding
from cdp.connections.reserving import MonthlyBudget
from cdp.jobs.celery import app
from cdp.jobs.leases import LEASE, leases_can_lapse
from cdp.jobs.seats import Seats
from cdp.local import processor
from cdp.refusal import Refusal
from datasets.encoder import encode
from proctor.conversations import (
    ANSWER_TURN,
    WARM_UP,
    flag_late_filters,
    give_up,
    give_up_if_overdue,
    store_answer,
    tell_workers,
)
from proctor.engine.proctorbot import ProctorBot, TurnResult, load_proctorbot
from proctor.models import Bot, Conversation, Turn
from proctor.turnstile import few_at_a_time

# Scoring, two drafts and three critiques, each with room for retries.
CALLS_A_TURN = 30
TICK_SECONDS = 0.03
ABANDONED_CALL_SECONDS = 60
# Each link has a bot of its own, and can take at most half of these.
TURNS_AT_ONCE = 300
# The rest queue. If a whole class shared the processor, every turn would run out of time together.
LOCAL_TURNS_AT_ONCE = 12
RENEW_AFTER = timedelta(seconds=1)


@dataclass(frozen=True)
class Answering:
    """A turn whose reply is being made."""

    turn: Turn
    caller: Caller
    budget: MonthlyBudget
    future: futures.Future[TurnResult]

    def wait_for(self, work: Collection[futures.Future], seconds: float) -> None:
        """Waits for the work. Under a cap, this thread reserves the turn's calls meanwhile."""
        deadline = time.monotonic() + seconds
        tick = TICK_SECONDS if self.budget.is_capped else ABANDONED_CALL_SECONDS
        while futures.wait(work, tick).not_done and time.monotonic() < deadline:
            if self.budget.needs_settling:
                with few_at_a_time(), self.budget.settling():
                    self.record_usage()

    def record_usage(self) -> None:
        spending.record(self.budget.workspace_id, self.budget.item_id, self.caller.take_usage())

    def finish(self, store: Callable[[Turn, TurnResult], None]) -> None:
        """Waits for the result, and stores it in one transaction with what it cost."""
        try:
            self.wait_for([self.future], float("inf"))
        finally:
            self.caller.halt()
        abandoned = self.caller.open_calls

        with few_at_a_time(), self.budget.settling(), transaction.atomic():
            store(self.turn, self.future.result())
            self.record_usage()

        # Abandoned calls are billed like any other.
        if abandoned:
            self.wait_for(abandoned, ABANDONED_CALL_SECONDS)
            with few_at_a_time():
                with self.budget.settling():
                    self.record_usage()
                self.budget.close()
        if self.caller.filtered:
            with few_at_a_time():
                flag_late_filters(self.turn, self.caller.filtered)


def answer(turn_id: int) -> None:
    """Claims a turn and answers it. Safe to call at any time and from any number of workers."""
    with few_at_a_time():
        if not claimable().filter(pk=turn_id).update(claimed_at=timezone.now()):
            return
        answering = _begin(turn_id)
        if answering is None:
            _release(turn_id)
            return
    answering.finish(_store)


_turns = Seats(TURNS_AT_ONCE, answer)
_local_turns = Seats(LOCAL_TURNS_AT_ONCE, answer)


@app.task(name=ANSWER_TURN)
def answer_turn(turn_id: int, bot_id: int, uses_local_model: bool) -> None:
    """Answers the turn that a message names, if this process has room for it."""
    with few_at_a_time():
        seats = _seats_for([LOCAL.pin] if uses_local_model else [])
    if seats:
        seats.run(turn_id, bot_id)


def hand_over(turn: Turn) -> None:
    """Has a turn answered once it is committed. Where this process is the worker, it skips the broker."""
    bot = turn.conversation.bot
    if settings.REDIS_URL:
        tell_workers(turn)
    elif seats := _seats_for(bot.pins):
        transaction.on_commit(partial(seats.start, turn.pk, bot.pk))


def _seats_for(pins: list[Pin]) -> Seats | None:
    """Where this process answers a turn that needs these models. None if another worker must."""
    if LOCAL.pin not in pins:
        return _turns
    return _local_turns if holding.may_take(pins) else None


def students_await_local_model() -> bool:
    return bool(_local_turns.record_ids)


@app.task(name=WARM_UP)
def warm_up(bot_id: int) -> None:
    """Loads the libraries and the text model while the student is still typing."""
    with suppress(Refusal):
        try:
            bot = Bot.objects.select_related("item").get(pk=bot_id)
            if not holding.may_take(bot.pins):
                return
            with processor.in_line(line_of(bot)):
                proctorbot, choices = load_proctorbot(bot, spending.room_of(bot.item.workspace_id))
                proctorbot.read_ahead()
                processor.submit(partial(encode, wait=False), settings.EMBEDDING_MODEL, ["Ready."])
            Caller(choices, max_calls=0)
        finally:
            connection.close()


def sweep() -> None:
    """Renews this process's claims, then starts the turns that nobody is answering."""
    now = timezone.now()
    here = _turns.record_ids + _local_turns.record_ids
    Turn.objects.filter(pk__in=here, claimed_at__lt=now - RENEW_AFTER).update(claimed_at=now)

    waiting = claimable().exclude(pk__in=here).order_by("created_at")
    fields = ("pk", "conversation__bot", "conversation__bot__scorer_pins", "conversation__bot__reply_pins")
    for turn_id, bot_id, scorer_pins, reply_pins in waiting.values_list(*fields):
        if seats := _seats_for(scorer_pins + reply_pins):
            seats.start(turn_id, bot_id)


def unclaimed() -> QuerySet[Turn]:
    """The turns that no worker holds, or whose worker has died."""
    free = Q(claimed_at=None)
    if leases_can_lapse():
        free |= Q(claimed_at__lt=timezone.now() - LEASE)
    return Turn.objects.filter(free)


def claimable() -> QuerySet[Turn]:
    return unclaimed().filter(answered_at=None)


def line_of(bot: Bot) -> processor.WaitingLine:
    return processor.WaitingLine(bot.item.workspace_id, f"bot {bot.pk}", is_for_students=True)


def begin_answering(
    turn: Turn, work: Callable[[ProctorBot, Caller], Coroutine[Any, Any, TurnResult]], *, urgent: bool
) -> Answering:
    """Starts `work` with the turn's models, within the caps. Raises Refusal if the bot cannot score."""
    bot = turn.conversation.bot
    room = spending.room_of(bot.item.workspace_id)
    with processor.in_line(line_of(bot)):
        proctorbot, choices = load_proctorbot(bot, room)
        if LOCAL in choices:
            proctorbot = replace(proctorbot, seconds=settings.LOCAL_TURN_SECONDS)
        budget = MonthlyBudget(room, bot.item_id, choices, urgent=urgent)
        caller = Caller(choices, max_calls=CALLS_A_TURN, budget=budget, urgent=urgent)
        caller.share_limits()
        return Answering(turn, caller, budget, caller.start(work(proctorbot, caller)))


def _store(turn: Turn, result: TurnResult) -> None:
    if not store_answer(turn, result, claimed_at=None):
        _release(turn.pk)


def _release(turn_id: int) -> None:
    Turn.objects.filter(pk=turn_id).update(claimed_at=None)


def _begin(turn_id: int) -> Answering | None:
    related = Conversation.with_classes.select_related("bot__item", "bot__version")
    conversation = related.prefetch_related("turns").get(turns=turn_id)
    *earlier, turn = conversation.turns.all()
    if turn.pk != turn_id:
        # It was given up on just after the claim, and the student has moved on.
        return None
    # This also bounds the tries at a turn that kills its workers.
    if give_up_if_overdue(turn):
        return None

    content = conversation.content()
    try:
        return begin_answering(
            turn, lambda proctorbot, caller: proctorbot.take_turn(caller, content, earlier), urgent=True
        )
    except Refusal as cause:
        give_up(turn, str(cause))
        return None
