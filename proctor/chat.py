"""The chat as a student sees it: only the problem and what was said, so that nothing else can leak."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from proctor import conversations
from proctor.forms import TurnForm
from proctor.models import Bot, Conversation, Turn
from proctor.neutral import CLOSING, OPENING


def talk(request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
    """Takes a turn if one was posted."""
    form = TurnForm(request.POST or None)
    sent = ""
    if form.is_valid():
        sent = form.cleaned_data["text"]
        conversations.say(conversation, **form.cleaned_data)
    turns = list(conversation.turns.defer("steps", "verdicts"))
    if not form.errors:
        # Text that was not saved, as from a second tab, goes back in the box.
        was_saved = any(turn.text == sent for turn in turns)
        form = TurnForm(None, initial={"number": len(turns) + 1, "text": "" if was_saved else sent})
    is_thinking = bool(turns) and turns[-1].answered_at is None
    is_over = bool(turns) and not is_thinking and (not turns[-1].reply or bool(conversation.outcome))
    return {
        "answer": conversation.initial_answer,
        "link": conversation.link,
        "lines": _lines(turns, is_over),
        "is_thinking": is_thinking,
        "is_over": is_over,
        "form": form,
        **problem_of(conversation.bot, conversation.token),
    }


def problem_of(bot: Bot, token: str) -> dict[str, str]:
    return {
        "problem": bot.frozen_rubric["problem"],
        "figure_description": bot.frozen_rubric["figure_description"],
        "figure_url": reverse("student_figure", args=[token]) if bot.figure_id else "",
    }


def _lines(turns: list[Turn], is_over: bool) -> list[tuple[str, str]]:
    lines = [("proctor", OPENING)]
    for turn in turns:
        lines += [("student", turn.text), ("proctor", turn.reply)]
    if is_over:
        lines.append(("proctor", CLOSING))
    return [(role, text) for role, text in lines if text]
