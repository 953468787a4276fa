"""What happens to a conversation in the database. A student's text is saved before anything else is tried."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from cdp.jobs.control import send
from critique.scene import Scene
from proctor.models import Bot, Conversation, Link, Turn
from proctor.neutral import neutral_question
from proctor.turns import Played
from scoring.llm_scorer import Scored
from scoring.models import Flag

# Counted for a link and not for an address, because a whole school may share one.
STARTS_A_MINUTE = 150
ANSWER_TURN, WARM_UP = "cdp.answer_turn", "cdp.warm_up"

_turnstile = threading.Semaphore(2)


class LinkClosed(Exception):
    pass


@transaction.atomic
def start(bot: Bot, link: Link | None, *, token: str, answer: str, code: str = "") -> Conversation:
    """The page makes the token, so sending it twice gives one conversation."""
    if link:
        link = Link.objects.select_for_update(no_key=True).get(pk=link.pk)
    if existing := Conversation.objects.filter(token=token, bot=bot).first():
        return existing
    if link:
        _check_room(link)
    send(WARM_UP, bot.pk, live=True)
    return Conversation.objects.create(bot=bot, link=link, token=token, initial_answer=answer, code=code)


def _check_room(link: Link) -> None:
    if link.conversations.count() >= link.most_conversations:
        raise LinkClosed("This link has been used as many times as your teacher allowed. Please tell them.")
    recent = link.conversations.filter(created_at__gt=timezone.now() - timedelta(minutes=1))
    if recent.count() >= STARTS_A_MINUTE:
        raise LinkClosed("Many people are starting at once. Wait a minute, then press Continue again.")


def say(conversation: Conversation, number: int, text: str) -> Turn | None:
    """Saves the student's turn. None if that turn is not the one awaited, as when it is sent twice."""
    turns = list(conversation.turns.all())
    if conversation.outcome or number != len(turns) + 1 or (turns and not turns[-1].reply):
        return None
    with suppress(IntegrityError), transaction.atomic():
        turn = conversation.turns.create(number=number, text=text)
        send(ANSWER_TURN, turn.pk, live=True)
        return turn
    return None


def nudge(turn: Turn) -> None:
    """Makes up for a lost message or a dead worker while the student waits."""
    waited = (timezone.now() - turn.created_at).total_seconds()
    if waited > settings.TURN_SECONDS + 5:
        give_up(turn, "No worker answered in time.")
    elif turn.claimed_at is None and waited > 3:
        send(ANSWER_TURN, turn.pk, live=True)


def record_score(turn: Turn, scored: Scored, **also: object) -> None:
    """Call inside a transaction, for a conversation's latest turn."""
    Turn.objects.filter(pk=turn.pk).update(verdicts=scored.verdicts, error=scored.error)
    conversation, outcome = Conversation.objects.filter(pk=turn.conversation_id), ""
    if scored.complete:
        outcome = Conversation.Outcome.COMPLETE
    elif turn.number >= turn.conversation.bot.most_turns:
        outcome = (
            Conversation.Outcome.UNSCORED if scored.verdicts is None else Conversation.Outcome.TURN_LIMIT
        )
    conversation.update(outcome=outcome, **also)
    if scored.flag:
        # Distress is raised anew at every turn that shows it, and never displaced by a lesser flag.
        kept = [] if scored.flag == Flag.DISTRESS else [Flag.DISTRESS, scored.flag]
        conversation.exclude(flag__in=kept).update(flag=scored.flag, flag_seen=False)


def give_up(turn: Turn, why: str) -> None:
    conversation = turn.conversation
    scene = Scene.after(conversation.bot.rubric, conversation.content())
    reply = "" if turn.number >= conversation.bot.most_turns else neutral_question(scene)
    store_answer(turn, Played(Scored(None, error=why), reply))


@transaction.atomic
def store_answer(turn: Turn, played: Played) -> None:
    """Only the first answer to a turn is kept, and none once it has been erased."""
    waiting = Turn.objects.filter(pk=turn.pk, answered_at=None)
    if waiting.update(
        answered_at=timezone.now(), reply=played.reply, target=played.target, steps=played.steps
    ):
        record_score(turn, played.scored, active_at=timezone.now())


@contextmanager
def taking_turns() -> Iterator[None]:
    """A hundred threads at once would spend their time contending for the interpreter and for SQLite."""
    with _turnstile:
        try:
            yield
        finally:
            # A wait usually follows, and a class must not hold every pooled connection through it.
            if connection.vendor != "sqlite" and not connection.in_atomic_block:
                connection.close()
