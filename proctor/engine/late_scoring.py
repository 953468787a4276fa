"""Scoring by itself a turn that went unscored for a passing reason, such as a slow model or a lost worker."""

from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from cdp.connections.choices import LOCAL
from cdp.connections.local_model import holding
from cdp.jobs.seats import Seats
from cdp.refusal import Refusal
from proctor.collecting import ended
from proctor.conversations import lock_turn, raise_flag, record_score
from proctor.engine.answering import Answering, begin_answering, students_await_local_model, unclaimed
from proctor.engine.proctorbot import TurnResult
from proctor.models import IDLE, Conversation, Turn
from proctor.turnstile import few_at_a_time
from scoring.engines.verdicts import Scored

# Between one try and the next. When they run out, the turn is left for its teacher to rescore.
PAUSES = (timedelta(minutes=2), timedelta(minutes=10), timedelta(hours=1))
# Shorter than any pause, so that two tries never overlap.
PATIENCE_SECONDS = 60
TURNS_AT_ONCE = 16


def due() -> QuerySet[Turn]:
    """The turns whose next try is due, less any that a worker is still answering and so may yet score."""
    return unclaimed().filter(rescore_at__lte=timezone.now())


def score_late(turn_id: int) -> None:
    """Tries again to score a turn. Safe to call at any time and from any number of workers."""
    with few_at_a_time():
        answering = _begin(turn_id)
    if answering:
        answering.finish(_store)


_turns = Seats(TURNS_AT_ONCE, score_late)


def sweep() -> None:
    """Starts the tries that are due."""
    fields = ("pk", "conversation__bot", "conversation__bot__scorer_pins", "conversation__bot__reply_pins")
    for turn_id, bot_id, pins, reply_pins in due().order_by("rescore_at").values_list(*fields):
        would_delay_students = LOCAL.pin in pins and students_await_local_model()
        if holding.may_take(pins + reply_pins) and not would_delay_students:
            _turns.start(turn_id, bot_id)


def _begin(turn_id: int) -> Answering | None:
    turn = due().select_related("conversation__bot__item").filter(pk=turn_id).first()
    if turn is None or not _claim(turn):
        return None

    conversation = turn.conversation
    if turn.verdicts is not None or conversation.erased or conversation.bot.item.archived_at:
        _store(turn, TurnResult(Scored(None, error=turn.error)))
        return None

    content = conversation.content(up_to=turn.number)
    try:
        return begin_answering(
            turn,
            lambda proctorbot, caller: replace(proctorbot, seconds=PATIENCE_SECONDS).score(caller, content),
            urgent=False,
        )
    except Refusal as cause:
        _store(turn, TurnResult(Scored(None, error=str(cause))))
        return None


def _claim(turn: Turn) -> bool:
    """Takes this try and books the next at once, so that a worker may die in it."""
    pauses_left = PAUSES[turn.late_tries :]
    next_try = timezone.now() + pauses_left[0] if pauses_left else None
    return bool(due().filter(pk=turn.pk).update(rescore_at=next_try, late_tries=F("late_tries") + 1))


@transaction.atomic
def _store(turn: Turn, result: TurnResult) -> None:
    lock_turn(turn.pk)
    row = Turn.objects.filter(pk=turn.pk)
    if not result.may_pass:
        row.update(rescore_at=None)

    unscored = row.filter(verdicts__isnull=True, conversation__erased=False)
    unscored.update(verdicts=result.verdicts, error=result.scored.error, steps=turn.steps + result.steps)
    raise_flag(turn.conversation_id, result.scored.flag)

    turn.refresh_from_db()
    if turn.verdicts is not None and turn == turn.conversation.turns.last():
        _settle_outcome(turn)


def _settle_outcome(turn: Turn) -> None:
    """Records the outcome once the student has left. One who has been asked a question may be typing."""
    scored = Scored(turn.verdicts)
    conversation = turn.conversation
    idle_at = conversation.active_at + IDLE
    # A class's work stays open however long it is idle.
    if idle_at <= timezone.now() or ended(Conversation.with_classes.filter(pk=conversation.pk)).exists():
        record_score(turn, scored)
    elif scored.complete and not conversation.erased:
        Turn.objects.filter(pk=turn.pk).update(rescore_at=idle_at)
