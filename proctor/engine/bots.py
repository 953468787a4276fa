"""Pinning what students will meet, and bringing it to life for a turn."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from cdp.accounts.models import User
from cdp.connections.choices import (
    ModelChoice,
    Pin,
    available_models,
    connections_in_use,
    default_model,
    from_pins,
)
from cdp.connections.models import Connection, ModelRole
from cdp.connections.spending import Room, room_of
from cdp.refusal import Refusal
from criteria.versions import rubric_of
from critique.in_use import critic_definition
from items.models import Item
from proctor.engine.proctorbot import ProctorBot
from proctor.engine.questions import Replier
from proctor.models import DEFAULT_TURNS, Bot, Link
from scoring.engines.scorers import Setup
from scoring.models import Run
from scoring.runs import latest_result


def current_setup(item: Item) -> tuple[Setup, Run | None]:
    """The current criteria, with the scorer and prompt that tested them if a run has."""
    untested = Setup.current(item, [default_model(ModelRole.SCORER)])
    run = latest_result(item)
    if run and run.setup_key and run.rubric == rubric_of(item, untested.version):
        return Setup.frozen_in(run), run
    return untested, None


def reply_models() -> list[ModelChoice]:
    """The drafting model and the critic. With no critic, no draft could be sent, so there are neither."""
    available = available_models()
    choices = [default_model(role, available) for role in (ModelRole.PROCTOR, ModelRole.CRITIC)]
    return choices if all(choice.connection for choice in choices) else []


def pin_bot(
    item: Item,
    setup: Setup,
    tested_in: Run | None,
    repliers: list[ModelChoice],
    most_turns: int = DEFAULT_TURNS,
) -> Bot:
    shows_same_figure = setup.rubric.figure_description == item.figure_description
    return Bot.objects.create(
        item=item,
        tested_in=tested_in,
        figure_id=item.figure_id if shows_same_figure else None,
        scorer_pins=[member.pin for member in setup.members],
        reply_pins=[choice.pin for choice in repliers],
        hint_definition=critic_definition(item.workspace_id),
        most_turns=most_turns,
        **setup.as_stored(),
    )


def make_link(
    item: Item, *, days: int, most_turns: int, use_draft: bool = False, by: User, **fields: Any
) -> Link:
    """To the approved criteria if there are any, unless the draft is asked for."""
    approval = None if use_draft else item.approvals.first()
    setup, run = (Setup.frozen_in(approval.run), approval.run) if approval else current_setup(item)
    bot = pin_bot(item, setup, run, reply_models(), most_turns)
    return bot.links.create(expires_at=timezone.now() + timedelta(days=days), created_by=by, **fields)


def setup_of(bot: Bot) -> Setup:
    """Raises Refusal if its models can no longer be used."""
    return Setup.stored_in(bot, from_pins(bot.scorer_pins))


def player_of(bot: Bot, room: Room) -> tuple[ProctorBot, list[ModelChoice]]:
    """The bot as it can play now, and the models that it will call. Raises Refusal if it cannot score."""
    connections = connections_in_use(bot.scorer_pins + bot.reply_pins)
    scorers = callable_models(bot.scorer_pins, connections, room)
    setup = Setup.stored_in(bot, scorers)

    # Without its drafter or critic the bot asks neutral questions, and scoring goes on.
    repliers = []
    with suppress(Refusal):
        repliers = callable_models(bot.reply_pins, connections, room)
    replier = Replier(repliers[0], repliers[1], bot.hint_definition) if repliers else None

    player = ProctorBot(
        bot.rubric, setup.scorer(bot.tested_in), replier, settings.TURN_SECONDS, bot.most_turns
    )
    return player, [*scorers, *repliers]


def trouble_of(bots: Sequence[Bot], workspace_id: int) -> dict[int, str]:
    """For each bot whose models cannot be called just now, what its students will meet, and why."""
    connections = connections_in_use([pin for bot in bots for pin in bot.scorer_pins + bot.reply_pins])
    room = room_of(workspace_id)

    def trouble(pins: list[Pin], effect: str) -> str:
        try:
            callable_models(pins, connections, room)
        except Refusal as cause:
            return f"{effect} {cause}"
        return ""

    troubles = {
        bot.pk: trouble(bot.scorer_pins, "Conversations go unscored.")
        or trouble(bot.reply_pins, "ProctorBot cannot write its own questions.")
        for bot in bots
    }
    return {bot_id: text for bot_id, text in troubles.items() if text}


def callable_models(pins: list[Pin], connections: dict[int, Connection], room: Room) -> list[ModelChoice]:
    """Raises Refusal if one is gone, or if the workspace's caps allow no call to it."""
    choices = from_pins(pins, connections)
    if why := room.why_refused(choices):
        raise Refusal(why, "capped")
    return choices
