"""What happens to a conversation in the database. A student's text is saved before anything else is tried."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from cdp.jobs.control import send
from cdp.llm.types import Filtered
from cdp.refusal import Refusal
from critique.lab.cases import hold_back
from critique.models import Case
from critique.scene import Scene
from datasets.models import Origin, Response
from datasets.responses import set_archived
from proctor.engine.distress import SUPPORT
from proctor.engine.neutral import neutral_question
from proctor.engine.turns import Played
from proctor.models import Conversation, Turn
from scoring.engines.flags import BY_GRAVITY, flag_for_filters
from scoring.engines.llm_scorer import Scored
from scoring.models import Flag

ANSWER_TURN, WARM_UP = "cdp.answer_turn", "cdp.warm_up"
RESCORE_AFTER = timedelta(seconds=10)

_turnstile = threading.Semaphore(2)


def say(conversation: Conversation, number: int, text: str) -> Turn | None:
    """Saves the student's turn and has it answered. None if it is not the one awaited, as when sent twice."""
    with transaction.atomic():
        if turn := _save_turn(conversation, number, text):
            send(ANSWER_TURN, turn.pk, live=True)
    return turn


@transaction.atomic
def say_too_late(conversation: Conversation, number: int, text: str) -> bool:
    """Keeps a turn that came after the link closed, unscored and unanswered. True if it is kept."""
    if turn := _save_turn(conversation, number, text):
        store_answer(turn, Played(Scored(None, error="It was sent after the link had closed.")))
    return has_said(conversation, number, text)


def has_said(conversation: Conversation, number: int, text: str) -> bool:
    return conversation.turns.filter(number=number, text=text).exists()


def _save_turn(conversation: Conversation, number: int, text: str) -> Turn | None:
    listen(conversation, text)
    turns = list(conversation.turns.all())
    if conversation.outcome or number != len(turns) + 1 or (turns and not turns[-1].reply):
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
    conversation = Conversation.objects.filter(pk=conversation_id, erased=False)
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


@transaction.atomic
def clear_flag(conversation: Conversation, *, flag: str, turns: int) -> bool:
    """Undoes a false alarm, given the flag and turns that were read. True if it is queued again."""
    conversation = Conversation.objects.select_for_update(no_key=True).get(pk=conversation.pk)
    if conversation.erased:
        raise Refusal("This conversation was erased, so nothing was changed.", "erased")
    if not conversation.flag:
        raise Refusal("That flag was already cleared.", "cleared")
    if not conversation.flag_seen or conversation.flag != flag or conversation.turns.count() != turns:
        raise Refusal("This conversation has changed, so the flag stays. Read it again.", "stale")

    Conversation.objects.filter(pk=conversation.pk).update(flag="", flag_seen=False)
    Case.objects.filter(lineage=conversation.lineage).update(held_back=False)
    sent = conversation.bot.item.responses.filter(lineage=conversation.lineage, origin=Origin.CONVERSATION)
    withdrawn = list(sent.filter(label="", erased=False, archived_at__isnull=False))
    for response in withdrawn:
        set_archived(response, False)
    return bool(withdrawn)


def flag_late_filters(turn: Turn, blocks: set[Filtered]) -> None:
    """Flags a turn for calls that were blocked after it had been answered, such as a discarded draft."""
    raise_flag(turn.conversation_id, flag_for_filters(blocks))


def give_up_if_overdue(turn: Turn) -> bool:
    """Answers with a neutral question a turn that no worker has answered in time. True if it is overdue."""
    waited = (timezone.now() - turn.created_at).total_seconds()
    is_overdue = waited > settings.TURN_SECONDS + 5
    if is_overdue:
        give_up(turn, "No worker answered in time.", may_pass=True)
    return is_overdue


def record_score(turn: Turn, scored: Scored, **also: object) -> None:
    """Call inside a transaction, for a conversation's latest turn."""
    Turn.objects.filter(pk=turn.pk).update(verdicts=scored.verdicts, error=scored.error)
    raise_flag(turn.conversation_id, scored.flag)

    outcome = ""
    if scored.complete:
        outcome = Conversation.Outcome.COMPLETE
    elif turn.number >= turn.conversation.bot.most_turns:
        outcome = (
            Conversation.Outcome.UNSCORED if scored.verdicts is None else Conversation.Outcome.TURN_LIMIT
        )
    Conversation.objects.filter(pk=turn.conversation_id).update(outcome=outcome, **also)


def give_up(turn: Turn, why: str, *, may_pass: bool = False) -> None:
    conversation = turn.conversation
    scene = Scene(conversation.bot.rubric, conversation.content())
    reply = "" if turn.number >= conversation.bot.most_turns else neutral_question(scene)
    store_answer(turn, Played(Scored(None, error=why), reply, may_pass=may_pass))


@transaction.atomic
def store_answer(turn: Turn, played: Played) -> None:
    """Keeps the first answer to a turn. A later one can add only a flag, or a missing score."""
    waiting = Turn.objects.filter(pk=turn.pk, answered_at=None)
    now = timezone.now()
    is_first = waiting.update(
        answered_at=now,
        reply=played.reply,
        target=played.target,
        steps=played.steps,
        rescore_at=now + RESCORE_AFTER if played.may_pass else None,
    )
    if not is_first:
        _keep_late_score(turn, played.scored)
        return

    record_score(turn, played.scored, active_at=now)
    # A student in distress is asked nothing more. After a false alarm they can still explain, and be scored.
    Turn.objects.filter(pk=turn.pk, conversation__flag=Flag.DISTRESS).update(reply=SUPPORT)


def lock_turn(turn_id: int) -> None:
    """Erasing takes the same lock, so what is read after this shows whether a quotation may be stored."""
    Turn.objects.select_for_update().only("pk").get(pk=turn_id)


def _keep_late_score(turn: Turn, scored: Scored) -> None:
    """The turn was given up on meanwhile, but its score has been paid for."""
    lock_turn(turn.pk)
    if scored.verdicts is not None:
        unscored = Turn.objects.filter(pk=turn.pk, verdicts__isnull=True, conversation__erased=False)
        # Late scoring then settles the outcome, with no call.
        unscored.update(verdicts=scored.verdicts, error="", rescore_at=timezone.now())
    raise_flag(turn.conversation_id, scored.flag)


@contextmanager
def few_at_a_time() -> Iterator[None]:
    """A hundred threads at once would spend their time contending for the interpreter and for SQLite."""
    with _turnstile:
        try:
            yield
        finally:
            # A wait usually follows, and a class must not hold every pooled connection or file through it.
            if not connection.in_atomic_block:
                connection.close()
