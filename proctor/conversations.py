"""Saves a student's turn, before anything else is tried, and then its answer and any flag."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.local_model import holding
from cdp.jobs.control import send
from cdp.llm.types import Filtered
from cdp.refusal import Refusal
from critique.lab.cases import hold_back
from critique.scene import Scene
from datasets.models import Response
from proctor.engine.proctorbot import TurnResult
from proctor.engine.questions import neutral_question, opening_question
from proctor.engine.waiting import announce
from proctor.models import Bot, Conversation, Turn
from scoring.engines.verdicts import BY_GRAVITY, Flag, Scored, flag_for_filters

ANSWER_TURN = "cdp.answer_turn"
WARM_UP = "cdp.warm_up"
ANSWER_MISFITS = "answer_misfits"
RESCORE_AFTER = timedelta(seconds=10)


def tell_workers(turn: Turn) -> None:
    """A bot never changes, so the message can say what a worker would otherwise have to look up."""
    bot = turn.conversation.bot
    send(ANSWER_TURN, turn.pk, bot.pk, bot.uses_local_model, live=True)


@transaction.atomic
def say(
    conversation: Conversation, number: int, text: str, have_answered: Callable[[Turn], None] = tell_workers
) -> Turn | None:
    """Saves a student's turn and has it answered. None if it is not the one awaited, as when sent twice.

    A student has no account: the conversation's token is their authority. A turn that comes after the link
    has closed is kept, unscored and unanswered.
    """
    turn = _save_turn(conversation, number, text)
    if turn is None:
        return None

    if conversation.is_cut_off:
        store_answer(turn, TurnResult(Scored(None, error="It was sent after the link had closed.")))
    else:
        have_answered(turn)
    return turn


def say_in_trial(conversation: Conversation, number: int, text: str, *, by: User | None) -> Turn | None:
    """Takes a creator's turn in a trial. Nobody may speak for a student."""
    require_role(by, conversation.bot.item.workspace_id)
    if not conversation.is_open_trial:
        raise Refusal("This conversation can only be read.", "read_only")
    return say(conversation, number, text)


def has_said(turns: Iterable[Turn], number: int, text: str) -> bool:
    return any(turn.number == number and turn.text == text for turn in turns)


def opening_of(conversation: Conversation) -> str:
    """What ProctorBot says first."""
    if conversation.states_distress(conversation.initial_answer):
        return conversation.support
    return opening_question(conversation.bot.rubric)


def check_answer_fits(bot: Bot, answer: str | None) -> None:
    """For callers that send every turn themselves: an answer comes first only if the item asks for one."""
    if bot.rubric.asks_for_answer and answer is None:
        raise Refusal("This item asks for an answer before the explanation.", ANSWER_MISFITS)
    if answer and not bot.rubric.asks_for_answer:
        raise Refusal(
            "This item asks for no separate answer. Send the words as the first turn.", ANSWER_MISFITS
        )


def _save_turn(conversation: Conversation, number: int, text: str) -> Turn | None:
    listen(conversation, text)

    replies = list(conversation.turns.values_list("reply", flat=True))
    is_next = number == len(replies) + 1
    was_asked = not replies or bool(replies[-1])
    if conversation.outcome or not is_next or not was_asked:
        return None

    with suppress(IntegrityError), transaction.atomic():
        return conversation.turns.create(number=number, text=text)
    return None


def listen(conversation: Conversation, text: str) -> None:
    """Raises the alert for a plain statement of distress, whatever then becomes of the text."""
    if conversation.states_distress(text):
        raise_flag(conversation.pk, Flag.DISTRESS)
        conversation.flag = Flag.DISTRESS


def raise_flag(conversation_id: int, flag: str) -> None:
    """Asks the teacher to read the conversation, and keeps it from raters. A graver flag is not displaced."""
    if not flag:
        return

    conversation = Conversation.with_classes.filter(pk=conversation_id, erased=False)
    lesser = BY_GRAVITY[: BY_GRAVITY.index(flag)]
    conversation.filter(flag__in=lesser).update(flag=flag, flag_seen=False)
    if flag in (Flag.DISTRESS, Flag.FILTERED):
        # These need reading every time, even if the teacher has looked before.
        conversation.update(flag_seen=False)

    # Rescoring can flag a conversation that is already waiting for raters.
    for lineage in conversation.values_list("lineage", flat=True):
        unlabelled = Response.with_sealed.filter(lineage=lineage, label="", archived_at=None)
        unlabelled.update(archived_at=timezone.now())
        hold_back(lineage)


def flag_late_filters(turn: Turn, blocks: set[Filtered]) -> None:
    """Flags a turn for calls that were blocked after it had been answered, such as a discarded draft."""
    raise_flag(turn.conversation_id, flag_for_filters(blocks))


def seconds_until_overdue(turn: Turn) -> float:
    waited = (timezone.now() - turn.created_at).total_seconds()
    left = settings.TURN_SECONDS + 5 - waited
    return left if left >= 0 else _local_allowance(turn) - waited


def is_overdue(turn: Turn) -> bool:
    """Whether a worker should have answered this turn by now."""
    return seconds_until_overdue(turn) < 0


def _local_allowance(turn: Turn) -> float:
    """How long a turn may wait for the local model: in the queue, and as long again once it has begun."""
    if not turn.conversation.bot.uses_local_model or not holding.is_held():
        return 0
    return 2 * settings.LOCAL_TURN_SECONDS + 5 if turn.claimed_at else settings.LOCAL_TURN_SECONDS


def give_up_if_overdue(turn: Turn) -> bool:
    """Answers with a neutral question a turn that no worker has answered in time. True if it is overdue."""
    if not is_overdue(turn):
        return False
    why = "The local model was too busy." if _local_allowance(turn) else "No worker answered in time."
    give_up(turn, why, may_pass=True)
    return True


def record_score(turn: Turn, scored: Scored) -> None:
    """Stores the latest turn's score, and any outcome that follows. Call it inside a transaction."""
    Turn.objects.filter(pk=turn.pk).update(verdicts=scored.verdicts, error=scored.error)
    _record_outcome(turn, scored)


def _record_outcome(turn: Turn, scored: Scored, **also: object) -> None:
    raise_flag(turn.conversation_id, scored.flag)

    bot = turn.conversation.bot
    outcome = ""
    if scored.complete:
        outcome = Conversation.Outcome.COMPLETE
    elif turn.number >= bot.most_turns:
        unmet = Conversation.Outcome.INCOMPLETE if bot.only_scores else Conversation.Outcome.TURN_LIMIT
        outcome = Conversation.Outcome.UNSCORED if scored.verdicts is None else unmet
    Conversation.with_classes.filter(pk=turn.conversation_id).update(outcome=outcome, **also)


def give_up(turn: Turn, why: str, *, may_pass: bool = False) -> None:
    """Leaves a turn unscored, and asks a neutral question unless it was the last."""
    conversation = turn.conversation
    scene = Scene(conversation.bot.rubric, conversation.content())
    reply = "" if turn.number >= conversation.bot.most_turns else neutral_question(scene)
    store_answer(turn, TurnResult(Scored(None, error=why), reply, may_pass=may_pass))


@transaction.atomic(savepoint=False)
def store_answer(turn: Turn, result: TurnResult, **also: object) -> bool:
    """Keeps a turn's first answer. False for a later one, which can add only a flag or a missing score."""
    waiting = Turn.objects.filter(pk=turn.pk, answered_at=None)
    now = timezone.now()
    is_first = waiting.update(
        answered_at=now,
        verdicts=result.scored.verdicts,
        error=result.scored.error,
        reply=result.reply,
        target=result.target,
        steps=result.steps,
        rescore_at=now + RESCORE_AFTER if result.may_pass else None,
        **also,
    )
    if not is_first:
        _keep_late_score(turn, result.scored)
        return False

    _record_outcome(turn, result.scored, active_at=now)
    if not turn.conversation.bot.only_scores and _is_in_distress(turn.conversation_id):
        # A student in distress is asked nothing more. After a false alarm they can still be scored.
        Turn.objects.filter(pk=turn.pk).update(reply=turn.conversation.support)
    announce(turn.pk)
    return True


def _is_in_distress(conversation_id: int) -> bool:
    return Conversation.with_classes.filter(pk=conversation_id, flag=Flag.DISTRESS).exists()


def lock_turn(turn_id: int) -> None:
    """Locks a turn against erasing, so what is read after this shows whether a quotation may be stored."""
    Turn.objects.select_for_update().only("pk").get(pk=turn_id)


def _keep_late_score(turn: Turn, scored: Scored) -> None:
    """Keeps the score of a turn that was given up on meanwhile, since it has been paid for."""
    lock_turn(turn.pk)
    if scored.verdicts is not None:
        unscored = Turn.objects.filter(pk=turn.pk, verdicts__isnull=True, conversation__erased=False)
        # Late scoring then settles the outcome, with no call.
        unscored.update(verdicts=scored.verdicts, error="", rescore_at=timezone.now())
    raise_flag(turn.conversation_id, scored.flag)
