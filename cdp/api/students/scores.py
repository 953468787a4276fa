"""What the approved scorer made of a student's work. None of it is for the student to see."""

from typing import Any

from pydantic import BaseModel, Field

from cdp.api.routes.contents import VerdictOut
from proctor.models import Bot, Turn
from scoring.engines.verdicts import Flag, Scored
from scoring.signoff.standing import Standing

FLAGS = f"Why a person should read it, or null: {', '.join(f'`{flag}`' for flag in Flag.values)}."
# What each field of `Doubts` means to a caller.
DOUBTS = {
    "reworded": "The item or its criteria have changed since this approval. The approved wording is used.",
    "failing": "The approved version is now failing: its latest run reads not ready.",
    "live": "On live work, the approved version's agreement with people is below target.",
    "unconfirmed": "Its confirmation no longer holds: the targets were raised, or a later look fell short.",
    "new_default": "The approval is out of date: the site's scorer has changed. The approved one is used.",
    "model_is_gone": "The approved model is no longer on offer, so students cannot be scored by it.",
}
SUPERSEDED = "The item has been approved again since. This work keeps the approval that it began with."


class WarningOut(BaseModel):
    code: str = Field(description=f"{', '.join(f'`{code}`' for code in DOUBTS)} or `superseded`.")
    message: str


class JudgedCriterionOut(VerdictOut):
    criterion: str = Field(description="Its approved wording.")


class MarkOut(BaseModel):
    complete: bool | None = Field(description="Whether every criterion is met. Null if it is unscored.")
    verdicts: list[JudgedCriterionOut] = Field(description="In the criteria's order. Empty if unscored.")
    cause: str | None = Field(description="Why it is unscored, or null.")
    will_retry: bool = Field(description="It is unscored, and will be tried again by itself.")


class ScoredResponseOut(MarkOut):
    conversation_id: int = Field(description="The id under which it is stored.")
    reference: str
    flag: str | None = Field(description=FLAGS)
    support_message: str | None = Field(description="With the flag `distress`, words to show the student.")


class ApprovedByOut(BaseModel):
    approval: int = Field(description="The id of the approval that scored it.")
    warnings: list[WarningOut] = Field(description="What speaks against that approval today.")


class ScoreOut(ScoredResponseOut, ApprovedByOut):
    pass


class ScoreBatchOut(ApprovedByOut):
    results: list[ScoredResponseOut] = Field(description="In the order sent.")


def mark_of(turn: Turn, bot: Bot) -> dict[str, Any]:
    """The fields of `MarkOut`."""
    is_unscored = turn.verdicts is None
    judged = zip(bot.frozen_rubric["criteria"], turn.verdicts or [], strict=False)
    return {
        "complete": Scored(turn.verdicts).complete,
        "verdicts": [{"criterion": criterion, **verdict} for criterion, verdict in judged],
        "cause": _cause(turn) if is_unscored else None,
        "will_retry": is_unscored and turn.rescore_at is not None and not turn.conversation.erased,
    }


def scored_response_of(turn: Turn, bot: Bot) -> dict[str, Any]:
    """The fields of `ScoredResponseOut`."""
    conversation = turn.conversation
    return mark_of(turn, bot) | {
        "conversation_id": conversation.pk,
        "reference": conversation.code,
        "flag": conversation.flag or None,
        "support_message": conversation.support if conversation.is_in_distress else None,
    }


def warnings_about(approval_id: int | None, standing: Standing) -> list[WarningOut]:
    if approval_id is None or standing.approval is None:
        return []
    if approval_id != standing.approval.pk:
        return [WarningOut(code="superseded", message=SUPERSEDED)]
    held = (code for code, holds in vars(standing.doubts).items() if holds)
    return [WarningOut(code=code, message=DOUBTS[code]) for code in held]


def _cause(turn: Turn) -> str:
    if turn.conversation.erased:
        return "It was erased."
    if turn.answered_at is None:
        return "It is still being scored."
    return turn.error or "It is scored with the rest of the response, on the last turn."
