from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import connection
from django.utils import timezone

from cdp.connections.calling import Caller
from cdp.connections.spending import room_of
from cdp.jobs import processor
from cdp.jobs.celery import app
from cdp.jobs.seats import Seats
from cdp.refusal import Refusal
from datasets.encoder import encode
from proctor import conversations
from proctor.engine import answering, late_scoring
from proctor.engine.bots import player_of
from proctor.models import Bot, Turn

# Each link has a bot of its own, and can take at most half of these.
TURNS_AT_ONCE = 300
LATE_TURNS_AT_ONCE = 16
RENEW_AFTER = timedelta(seconds=1)

_turns = Seats(TURNS_AT_ONCE, answering.answer)
_late_turns = Seats(LATE_TURNS_AT_ONCE, late_scoring.score_late)


@app.task(name=conversations.ANSWER_TURN)
def answer_turn(turn_id: int) -> None:
    with conversations.few_at_a_time():
        bot_id = Turn.objects.filter(pk=turn_id).values_list("conversation__bot", flat=True).first()
    if bot_id:
        _turns.run(turn_id, bot_id)


@app.task(name=conversations.WARM_UP)
def warm_up(bot_id: int) -> None:
    """Loads the libraries and the text model while the student is still typing."""
    with suppress(Refusal):
        try:
            bot = Bot.objects.select_related("item").get(pk=bot_id)
            with processor.in_line(answering.line_of(bot)):
                _, choices = player_of(bot, room_of(bot.item.workspace_id))
                processor.submit(partial(encode, wait=False), settings.EMBEDDING_MODEL, ["Ready."])
            Caller(choices, max_calls=0)
        finally:
            connection.close()


def sweep() -> None:
    """Renews this process's claims, then starts the turns that nobody is answering or that await a score."""
    now = timezone.now()
    here = _turns.record_ids
    Turn.objects.filter(pk__in=here, claimed_at__lt=now - RENEW_AFTER).update(claimed_at=now)

    unclaimed = answering.claimable().exclude(pk__in=here)
    for turn_id, bot_id in unclaimed.order_by("created_at").values_list("pk", "conversation__bot"):
        _turns.start(turn_id, bot_id)

    for turn_id, bot_id in late_scoring.due().order_by("rescore_at").values_list("pk", "conversation__bot"):
        _late_turns.start(turn_id, bot_id)
