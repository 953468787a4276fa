"""What a student said, and a scorer's verdict on it, as the API takes and gives them."""

from typing import Annotated, Any

from ninja import Schema
from pydantic import BeforeValidator, Field

from cdp.api.bodies import PLAIN_NEWLINES, Sent
from cdp.api.errors import invalid
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from datasets.models import StoredContent

Said = Annotated[str, Field(max_length=MAX_RESPONSE_CHARACTERS), PLAIN_NEWLINES]


class FollowUpIn(Sent):
    question: Said
    reply: Said


def _pair_as_object(sent: Any) -> Any:
    """Bundles and `cdp score` write a follow-up as a pair."""
    is_pair = isinstance(sent, list) and len(sent) == len(FollowUp._fields)
    return dict(zip(FollowUp._fields, sent, strict=True)) if is_pair else sent


class ContentIn(Sent):
    initial_answer: Said = Field(default="", description="The student's answer to the problem.")
    explanation: Said = Field(
        default="", description="Their reasoning. The limit is for all the text together."
    )
    follow_ups: list[Annotated[FollowUpIn, BeforeValidator(_pair_as_object)]] = Field(
        [], fail_fast=True, description="Any questions that were then put to the student, with the replies."
    )

    def content(self, place: str = "") -> Content:
        """Refuses one that is empty or too long. `place` is where it is in the body, as in `responses[3].`"""
        pairs = (FollowUp(each.question, each.reply) for each in self.follow_ups)
        content = Content(self.initial_answer, self.explanation, filter(any, pairs))
        if content.fault:
            raise invalid(f"{place}explanation", content.fault)
        return content


class FollowUpOut(Schema):
    question: str
    reply: str


class ContentOut(Schema):
    initial_answer: str
    explanation: str
    follow_ups: list[FollowUpOut]

    @staticmethod
    def resolve_follow_ups(stored: StoredContent) -> list[FollowUp]:
        return list(stored.content.follow_ups)


class VerdictOut(Schema):
    met: bool
    quote: str = Field(description="The student's own words, or empty.")
    reason: str
