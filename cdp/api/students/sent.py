"""Students' work, as another platform sends it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from cdp.api.bodies import Sent
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from proctor.models import (
    DEFAULT_TURNS,
    MAX_ANSWER_CHARACTERS,
    MAX_CODE_CHARACTERS,
    MAX_TURN_CHARACTERS,
    MOST_TURNS,
)
from proctor.platforms import Submission

LARGEST_BATCH = 50
MOST_FOLLOW_UPS = 20

StudentReference = Annotated[
    str,
    Field(
        max_length=MAX_CODE_CHARACTERS,
        description="Your own id for the student, never a name. By it an alert is traced and work is erased.",
    ),
]


class ExchangeIn(Sent):
    question: str = Field(min_length=1, description="What your platform asked.")
    reply: str = Field(min_length=1, description="What the student said.")


class ScoreIn(Sent):
    initial_answer: str = Field(description="The student's answer to the problem. It may be empty.")
    explanation: str = Field(min_length=1)
    follow_ups: list[ExchangeIn] = Field([], max_length=MOST_FOLLOW_UPS)
    reference: StudentReference = ""

    @model_validator(mode="after")
    def refuse_too_long(self) -> Self:
        length = self.submission.content.length
        if length > MAX_RESPONSE_CHARACTERS:
            raise ValueError(f"It has {length:,} characters, and the limit is {MAX_RESPONSE_CHARACTERS:,}")
        return self

    @property
    def submission(self) -> Submission:
        follow_ups = (FollowUp(each.question, each.reply) for each in self.follow_ups)
        return Submission(Content(self.initial_answer, self.explanation, follow_ups), self.reference)


class ScoreBatchIn(Sent):
    responses: list[ScoreIn] = Field(min_length=1, max_length=LARGEST_BATCH)


class ConversationIn(Sent):
    initial_answer: str = Field(min_length=1, max_length=MAX_ANSWER_CHARACTERS)
    reference: StudentReference = ""
    most_turns: int = Field(DEFAULT_TURNS, ge=1, le=MOST_TURNS, description="From 1 to 8; 4 if left out.")


class TurnIn(Sent):
    number: int = Field(ge=1, le=MOST_TURNS + 1, description="The `next_turn` that you were given.")
    text: str = Field(min_length=1, max_length=MAX_TURN_CHARACTERS)


class ConversationQuery(Sent):
    reference: StudentReference = ""
    flagged: bool = Field(False, description="Only those that a person should read.")


class StudentIn(Sent):
    reference: StudentReference = Field(min_length=1)
