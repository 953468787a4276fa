from contextlib import suppress

from django.conf import settings
from django.db import connection

from cdp.jobs.calling import Caller
from cdp.jobs.celery import app
from cdp.jobs.spending import room_of
from cdp.refusal import Refusal
from datasets.encoder import encode
from proctor import answering, conversations
from proctor.bots import player_of
from proctor.models import Bot


@app.task(name=conversations.ANSWER_TURN)
def answer_turn(turn_id: int) -> None:
    answering.answer(turn_id)


@app.task(name=conversations.WARM_UP)
def warm_up(bot_id: int) -> None:
    """Loads the libraries and the text model while the student is still typing."""
    with suppress(Refusal):
        try:
            bot = Bot.objects.select_related("item").get(pk=bot_id)
            _, choices = player_of(bot, room_of(bot.item.workspace_id))
            Caller(choices, max_calls=0)
        finally:
            connection.close()
        encode(settings.EMBEDDING_MODEL, ["Ready."])
