"""What a creator's or a teacher's page shows of a conversation."""

from typing import Any

from datasets.content import Line
from proctor import alerts
from proctor.conversations import opening_of
from proctor.models import Conversation, Turn
from proctor.views.chat import problem_of


def reading_context(conversation: Conversation, retention_days: int | None) -> dict[str, Any]:
    turns = list(conversation.turns.all())
    answered = [turn for turn in conversation.scored_turns() if turn.answered_at]
    return {
        **problem_of(conversation.bot, conversation.token),
        "conversation": conversation,
        "turns": turns,
        "said": _said(conversation, turns),
        "answered_turns": answered,
        "latest_turn": answered[-1] if answered else None,
        "erased_on": alerts.erased_on(conversation, retention_days),
    }


def _said(conversation: Conversation, turns: list[Turn]) -> list[Line]:
    lines = [] if conversation.bot.only_scores else [Line("proctor", opening_of(conversation))]
    for turn in turns:
        lines += [Line("student", turn.text), Line("proctor", turn.reply)]
    return [line for line in lines if line.text]
