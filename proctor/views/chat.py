"""The chat as a student sees it: only the problem and what was said, so that nothing else can leak."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from proctor import conversations
from proctor.engine.distress import SUPPORT
from proctor.engine.neutral import CLOSING, OPENING
from proctor.models import Bot, Conversation, Turn
from proctor.views.devices import FROM_THE_START
from proctor.views.forms import TurnForm


def talk(
    request: HttpRequest, conversation: Conversation, first_shown: int = FROM_THE_START
) -> dict[str, Any]:
    """Takes a turn if one was posted, and gives the chat's context, from the turn numbered `first_shown`."""
    form = TurnForm(request.POST or None)
    unsent = request.POST.get("text", "")
    if form.is_valid():
        conversations.say(conversation, **form.cleaned_data)
        if conversations.has_said(conversation, **form.cleaned_data):
            unsent = ""

    turns = list(conversation.turns.defer("steps", "verdicts"))
    # Read after the turns, so that an answer which has just arrived comes with its outcome and flag.
    conversation.refresh_from_db(fields=["outcome", "flag"])
    is_thinking = bool(turns) and turns[-1].answered_at is None
    is_over = bool(turns) and not is_thinking and (not turns[-1].reply or bool(conversation.outcome))
    if not form.errors:
        form = TurnForm(None, initial={"number": len(turns) + 1, "text": unsent})

    return {
        "answer": conversation.initial_answer if first_shown == FROM_THE_START else "",
        "link": conversation.link,
        "lines": _lines(conversation, turns, first_shown, is_over),
        "is_thinking": is_thinking,
        "is_over": is_over,
        "is_in_distress": conversation.is_in_distress,
        "unsent": unsent,
        "form": form,
        **problem_of(conversation.bot, conversation.token),
    }


def problem_of(bot: Bot, token: str) -> dict[str, str]:
    return {
        "problem": bot.frozen_rubric["problem"],
        "figure_description": bot.frozen_rubric["figure_description"],
        "figure_url": reverse("student_figure", args=[token]) if bot.figure_id else "",
    }


def opening_of(conversation: Conversation) -> str:
    return SUPPORT if conversation.states_distress(conversation.initial_answer) else OPENING


def _lines(
    conversation: Conversation, turns: list[Turn], first_shown: int, is_over: bool
) -> list[tuple[str, str]]:
    """Who said what, beginning with the question that the first turn shown answers."""
    lines = [("proctor", opening_of(conversation))]
    for turn in turns:
        if turn.number < first_shown:
            lines = [("proctor", turn.reply)]
        else:
            lines += [("student", turn.text), ("proctor", turn.reply)]

    if conversation.is_in_distress:
        # The flag may have come after the last reply was stored.
        lines[-1] = ("proctor", SUPPORT)
    elif is_over:
        lines.append(("proctor", CLOSING))
    return [(role, text) for role, text in lines if text]
