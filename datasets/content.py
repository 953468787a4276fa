"""What a student said, apart from how it is stored or labelled."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import NamedTuple

CORRECT, PARTIAL, INCORRECT = LABELS = ("correct", "partial", "incorrect")
MAX_RESPONSE_CHARACTERS = 20_000

# A space between two letters or digits carries meaning ("1 1/2" is not "11/2"); no other space does.
_IDLE_SPACE = re.compile(r"(?<!\w) | (?!\w)")


class FollowUp(NamedTuple):
    question: str
    reply: str


@dataclass(frozen=True)
class Content:
    """An initial answer and its explanation, then any further turns of the conversation."""

    initial_answer: str
    explanation: str
    follow_ups: tuple[FollowUp, ...] = ()

    @property
    def student_turns(self) -> list[str]:
        return [self.explanation, *(follow_up.reply for follow_up in self.follow_ups)]

    @property
    def parts(self) -> list[str]:
        return [self.initial_answer, self.explanation, *(text for pair in self.follow_ups for text in pair)]

    @property
    def length(self) -> int:
        return sum(map(len, self.parts))

    @property
    def fingerprint(self) -> str:
        """Equal for two responses that differ only in case and spacing."""
        return digest([_IDLE_SPACE.sub("", " ".join(part.casefold().split())) for part in self.parts])

    @property
    def text_key(self) -> str:
        """Equal only for identical text."""
        return digest(self.parts)


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()
