"""A conversation in two parts: what its student may be shown, and what only staff may."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.urls import reverse
from ninja import Schema
from pydantic import BaseModel, Field

from cdp.api.students.scores import FLAGS, MarkOut, WarningOut, mark_of, warnings_about
from proctor.engine.transcript import Transcript
from proctor.models import Conversation
from scoring.signoff.standing import Standing

OUTCOMES = (
    "`complete`, `turn_limit`, `incomplete` (a response sent whole), `unscored`, or null if it has none."
)


class LineOut(BaseModel):
    role: Literal["student", "proctor"]
    text: str


class ForStudentOut(BaseModel):
    language: str = Field(description="`en` or `es`: the language of the item and of ProctorBot's lines.")
    problem: str
    figure_description: str
    figure_url: str | None = Field(description="Where your server can fetch the picture, with its token.")
    lines: list[LineOut] = Field(description="All that has been said. Show it as text, not as HTML.")
    message: str | None = Field(description="What ProctorBot has just said. Null while it is thinking.")
    next_turn: int | None = Field(description="The `number` to send. Null if no turn can be sent now.")
    is_over: bool


class TurnOut(MarkOut):
    number: int
    text: str = Field(description="What the student said.")
    reply: str = Field(description="What was asked next: by ProctorBot, or in a response sent whole by you.")


class ForStaffOut(BaseModel):
    outcome: str | None = Field(description=OUTCOMES)
    flag: str | None = Field(description=FLAGS)
    warnings: list[WarningOut] = Field(description="What speaks against its approval today.")
    initial_answer: str
    turns: list[TurnOut] = Field(description="Each turn's verdicts are on all that was said up to it.")


class ConversationOut(BaseModel):
    id: int
    item_id: int
    approval: int | None = Field(description="Null for a conversation on a link.")
    reference: str
    erased: bool
    for_student: ForStudentOut | None = Field(
        description="Safe to show the student. Null if it was erased, or was a response sent whole."
    )
    for_staff: ForStaffOut = Field(description="Never show this to the student: it gives the criteria away.")


class ListedConversationOut(Schema):
    id: int
    reference: str = Field(validation_alias="code")
    came_by_api: bool
    outcome: str | None = Field(description=OUTCOMES)
    flag: str | None = Field(description=FLAGS)
    erased: bool
    created_at: datetime

    @staticmethod
    def resolve_outcome(conversation: Conversation) -> str | None:
        return conversation.outcome or None

    @staticmethod
    def resolve_flag(conversation: Conversation) -> str | None:
        return conversation.flag or None


def described(request: HttpRequest, conversation: Conversation, standing: Standing) -> dict[str, Any]:
    """The fields of `ConversationOut`, as they are now."""
    assert conversation.link
    turns = list(conversation.turns.defer("steps"))
    # Read after the turns, so that an answer which has just arrived comes with its outcome and flag.
    conversation.refresh_from_db(fields=["outcome", "flag", "erased", "code", "initial_answer"])
    bot = conversation.bot
    is_for_student = not (conversation.erased or bot.only_scores)

    return {
        "id": conversation.pk,
        "item_id": bot.item_id,
        "approval": conversation.link.api_approval_id,
        "reference": conversation.code,
        "erased": conversation.erased,
        "for_student": _for_student(request, Transcript(conversation, turns)) if is_for_student else None,
        "for_staff": {
            "outcome": conversation.outcome or None,
            "flag": conversation.flag or None,
            "warnings": warnings_about(conversation.link.api_approval_id, standing),
            "initial_answer": conversation.initial_answer,
            "turns": [
                {"number": turn.number, "text": turn.text, "reply": turn.reply, **mark_of(turn, bot)}
                for turn in turns
            ],
        },
    }


def _for_student(request: HttpRequest, transcript: Transcript) -> ForStudentOut:
    conversation = transcript.conversation
    bot = conversation.bot
    figure_path = reverse("api:get_conversation_figure", args=[conversation.pk])
    lines = transcript.lines()
    is_over = transcript.is_over or conversation.is_cut_off

    return ForStudentOut(
        language=bot.language,
        problem=bot.frozen_rubric["problem"],
        figure_description=bot.frozen_rubric["figure_description"],
        figure_url=request.build_absolute_uri(figure_path) if bot.figure_id else None,
        lines=[LineOut(role=role, text=text) for role, text in lines],
        message=lines[-1].text if lines[-1].role == "proctor" else None,
        next_turn=None if is_over or transcript.is_thinking else len(transcript.turns) + 1,
        is_over=is_over,
    )
