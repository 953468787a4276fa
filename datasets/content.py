"""What a student said, apart from how it is stored or labelled."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

CORRECT = "correct"
PARTIAL = "partial"
INCORRECT = "incorrect"
LABELS = (CORRECT, PARTIAL, INCORRECT)
MAX_RESPONSE_CHARACTERS = 20_000

# A space between two letters or digits carries meaning ("1 1/2" is not "11/2"); no other space does.
_IDLE_SPACE = re.compile(r"(?<!\w) | (?!\w)")


Speaker = Literal["student", "proctor"]


class Line(NamedTuple):
    role: Speaker
    text: str


class FollowUp(NamedTuple):
    question: str
    reply: str


@dataclass(frozen=True, init=False)
class Content:
    """An initial answer and the lines said after it: the one shape of a conversation in memory.

    A response is an explanation, then follow-ups. A hint-lab case may have its lines in any order, or none.
    """

    initial_answer: str
    lines: tuple[Line, ...]

    def __init__(
        self,
        initial_answer: str,
        explanation: str | None = None,
        follow_ups: Iterable[FollowUp] = (),
        *,
        lines: Iterable[Line] = (),
    ) -> None:
        """Takes either a response's columns or the lines themselves."""
        said = list(lines) if explanation is None else [Line("student", explanation)]
        for question, reply in follow_ups:
            said += [Line("proctor", question), Line("student", reply)]

        object.__setattr__(self, "initial_answer", initial_answer)
        object.__setattr__(self, "lines", tuple(said))

    def followed_by(self, role: Speaker, text: str) -> "Content":
        return Content(self.initial_answer, lines=[*self.lines, Line(role, text)])

    def said_by(self, role: Speaker) -> list[str]:
        return [line.text for line in self.lines if line.role == role]

    @property
    def explanation(self) -> str:
        return self.lines[0].text if self.lines else ""

    @property
    def follow_ups(self) -> tuple[FollowUp, ...]:
        return tuple(map(FollowUp, self.said_by("proctor"), self.student_turns[1:]))

    @property
    def student_turns(self) -> list[str]:
        return self.said_by("student")

    @property
    def parts(self) -> list[str]:
        return [self.initial_answer, *(line.text for line in self.lines)]

    @property
    def length(self) -> int:
        return sum(map(len, self.parts))

    @property
    def fault(self) -> str:
        """Why it cannot be stored as a response, or "" if it can."""
        if not self.length:
            return "Write what the student said."
        if self.length > MAX_RESPONSE_CHARACTERS:
            return f"This has {self.length:,} characters, and the limit is {MAX_RESPONSE_CHARACTERS:,}."
        return ""

    @property
    def fingerprint(self) -> str:
        """A digest that is equal for two responses that differ only in case and spacing."""
        return digest([_IDLE_SPACE.sub("", " ".join(part.casefold().split())) for part in self.parts])

    @property
    def text_key(self) -> str:
        """A digest that is equal only for identical text."""
        return digest(self.parts)


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()
