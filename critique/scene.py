"""A point in a conversation where ProctorBot is about to speak."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from criteria.rubric import Rubric
from datasets.content import Content, Line, Speaker


@dataclass(frozen=True)
class Scene:
    """An item, and what has been said about it so far."""

    rubric: Rubric
    content: Content

    @property
    def student_texts(self) -> list[str]:
        return [self.content.initial_answer, *self.content.student_turns]

    def said_by(self, role: Speaker) -> list[str]:
        return self.content.said_by(role)

    def as_json(self, **more: object) -> str:
        """Writes the conversation for a prompt. No text inside a JSON string can pose as something else."""
        described = {
            "initial_answer": self.content.initial_answer,
            "conversation": to_history(self.content.lines),
            **more,
        }
        return json.dumps(described, ensure_ascii=False)


def to_history(lines: Iterable[Line]) -> list[dict[str, str]]:
    """Lines as JSON, in the form that cases, their keys, prompts and `cdp chat` all hold."""
    return [{"role": line.role, "text": line.text} for line in lines]


def from_history(initial_answer: str, history: Iterable[dict]) -> Content:
    return Content(initial_answer, lines=[Line(line["role"], line["text"]) for line in history])
