"""Pinning the criteria and models that students will meet, so that later edits do not change them."""

from collections.abc import Sequence

from cdp.connections.choices import (
    ModelChoice,
    Pin,
    available_models,
    connections_in_use,
    default_model,
)
from cdp.connections.models import ModelRole
from cdp.connections.spending import room_of
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH
from criteria.versions import current_version, rubric_of
from critique.in_use import critic_definition
from items.models import Item
from proctor.engine.proctorbot import callable_models
from proctor.models import DEFAULT_TURNS, Bot
from scoring.engines.scorers import Setup
from scoring.models import Run
from scoring.runs import latest_result


def current_setup(item: Item) -> tuple[Setup, Run | None]:
    """The current criteria, with the scorer and prompt that tested them if a run has."""
    run = latest_result(item)
    if run and run.setup_key and run.rubric == rubric_of(item, current_version(item)):
        return Setup.frozen_in(run), run
    return Setup.current(item, [default_model(ModelRole.SCORER)]), None


def reply_models(language: str = ENGLISH) -> list[ModelChoice]:
    """The drafting model and the critic. With no critic, no draft could be sent, so there are neither."""
    available = available_models()
    choices = [default_model(role, available) for role in (ModelRole.PROCTOR, ModelRole.CRITIC)]
    return _able_in(language, choices)


def _able_in(language: str, repliers: list[ModelChoice]) -> list[ModelChoice]:
    return repliers if all(each.is_language_model and each.works_in(language) for each in repliers) else []


def pin_bot(
    item: Item,
    setup: Setup,
    tested_in: Run | None,
    repliers: list[ModelChoice],
    most_turns: int = DEFAULT_TURNS,
    *,
    only_scores: bool = False,
) -> Bot:
    """Stores the set-up with the item's figure and the workspace's definition of a hint, as they are now."""
    shows_same_figure = setup.rubric.figure_description == item.figure_description
    return Bot.objects.create(
        item=item,
        tested_in=tested_in,
        figure_id=item.figure_id if shows_same_figure else None,
        scorer_pins=[member.pin for member in setup.members],
        reply_pins=[choice.pin for choice in _able_in(setup.rubric.language, repliers)],
        hint_definition=critic_definition(item.workspace_id),
        most_turns=most_turns,
        only_scores=only_scores,
        **setup.as_stored(),
    )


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
