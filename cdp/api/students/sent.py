"""Students' work, as another platform sends it."""

from typing import Annotated

from pydantic import Field

from cdp.api.bodies import PLAIN_NEWLINES, Sent
from cdp.api.errors import invalid
from cdp.api.routes.contents import ContentIn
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


class ScoreIn(ContentIn):
    reference: StudentReference = ""

    def submission(self, place: str = "") -> Submission:
        """Refuses as `content` does. Each follow-up is stored as a turn, so they have a limit too."""
        if len(self.follow_ups) > MOST_FOLLOW_UPS:
            raise invalid(f"{place}follow_ups", f"There may be up to {MOST_FOLLOW_UPS}")
        return Submission(self.content(place), self.reference)


class ScoreBatchIn(Sent):
    responses: list[ScoreIn] = Field(min_length=1, max_length=LARGEST_BATCH, fail_fast=True)


class ConversationIn(Sent):
    initial_answer: str = Field(
        "",
        max_length=MAX_ANSWER_CHARACTERS,
        description="Required, unless the item asks only for an explanation.",
    )
    reference: StudentReference = ""
    most_turns: int = Field(DEFAULT_TURNS, ge=1, le=MOST_TURNS, description="From 1 to 8; 4 if left out.")


class TurnIn(Sent):
    number: int = Field(ge=1, le=MOST_TURNS + 1, description="The `next_turn` that you were given.")
    text: Annotated[str, Field(min_length=1, max_length=MAX_TURN_CHARACTERS), PLAIN_NEWLINES]


class ConversationQuery(Sent):
    reference: StudentReference = ""
    flagged: bool = Field(False, description="Only those that a person should read.")


class StudentIn(Sent):
    reference: StudentReference = Field(min_length=1)
