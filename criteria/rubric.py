from dataclasses import dataclass
from typing import Any

from cdp.text.languages import ENGLISH
from items.asking import ANSWER_FIRST


@dataclass(frozen=True)
class Rubric:
    """The item and criteria that a response is scored against."""

    problem: str
    answer: str
    criteria: tuple[str, ...]
    guidance: str = ""
    figure_description: str = ""
    language: str = ENGLISH
    asks_for: str = ANSWER_FIRST

    @property
    def asks_for_answer(self) -> bool:
        return self.asks_for == ANSWER_FIRST

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rubric":
        return cls(**stored | {"criteria": tuple(stored["criteria"])})
