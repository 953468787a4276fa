"""A point in a conversation where ProctorBot is about to speak."""

import json
from dataclasses import dataclass
from typing import Literal, TypedDict

from criteria.rubric import Rubric
from datasets.content import Content


class Line(TypedDict):
    role: Literal["student", "proctor"]
    text: str


@dataclass(frozen=True)
class Scene:
    rubric: Rubric
    initial_answer: str
    history: list[Line]

    @classmethod
    def after(cls, rubric: Rubric, content: Content) -> "Scene":
        history = [Line(role="student", text=content.explanation)]
        for question, reply in content.follow_ups:
            history += [Line(role="proctor", text=question), Line(role="student", text=reply)]
        return cls(rubric, content.initial_answer, history)

    @property
    def student_texts(self) -> list[str]:
        return [self.initial_answer, *self.said_by("student")]

    def said_by(self, role: str) -> list[str]:
        return [line["text"] for line in self.history if line["role"] == role]

    def as_json(self, **more: object) -> str:
        """For a prompt. No text inside a JSON string can close it and pose as something else."""
        described = {"initial_answer": self.initial_answer, "conversation": self.history, **more}
        return json.dumps(described, ensure_ascii=False)
