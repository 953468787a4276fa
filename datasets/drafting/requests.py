"""Drafting by a language model: one call writes one response."""

import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

from pydantic import BaseModel

from cdp.llm.types import ModelRequest
from cdp.text.languages import noting_spanish
from criteria.rubric import Rubric
from datasets.content import MAX_RESPONSE_CHARACTERS, Content
from datasets.drafting.briefs import Brief

PROMPTS = Path(__file__).parent / "prompts"
PROMPT = Template((PROMPTS / "drafter.txt").read_text(encoding="utf-8"))
LABELS_WITH_CRITERIA = (PROMPTS / "labels_with_criteria.txt").read_text(encoding="utf-8").strip()
LABELS_WITHOUT_CRITERIA = (PROMPTS / "labels_without_criteria.txt").read_text(encoding="utf-8").strip()
ANSWER = (PROMPTS / "answer.txt").read_text(encoding="utf-8")
SPANISH_NOTE = (
    "This item is in Spanish, so write the answer and the explanation in Spanish. Where the voice speaks of "
    "English, slang or spelling, give it the nearest form that a Spanish-speaking student would."
)


class Draft(BaseModel):
    plan: str
    initial_answer: str
    explanation: str


class DraftWithoutAnswer(BaseModel):
    plan: str
    explanation: str


def draft_request(
    rubric: Rubric, brief: Brief, examples: Sequence[Content], *, model: str, show_criteria: bool
) -> ModelRequest:
    """Builds the request for one draft. A brief that `lacks` a criterion needs `show_criteria`."""
    instructions = PROMPT.substitute(
        item=_describe_item(rubric, show_criteria),
        labels=LABELS_WITH_CRITERIA if show_criteria else LABELS_WITHOUT_CRITERIA,
        answer=ANSWER if rubric.asks_for_answer else "",
    )
    instructions = noting_spanish(instructions, rubric.language, SPANISH_NOTE)
    shape = Draft if rubric.asks_for_answer else DraftWithoutAnswer
    return ModelRequest(model, instructions, _describe_brief(brief, examples), shape, temperature=1)


def read_draft(reply: BaseModel) -> Content | None:
    """The draft as a response. None if its explanation is blank or it is over the length limit."""
    parts = dict(reply)
    content = Content(parts.get("initial_answer", "").strip(), parts["explanation"].strip())
    return content if content.explanation and content.length <= MAX_RESPONSE_CHARACTERS else None


def _describe_item(rubric: Rubric, show_criteria: bool) -> str:
    described: dict[str, object] = {
        "problem": rubric.problem,
        "figure": rubric.figure_description,
        "right_answer": rubric.answer,
    }
    if show_criteria:
        described["criteria"] = {_name(number): text for number, text in enumerate(rubric.criteria, 1)}
        described["guidance"] = rubric.guidance
    return _as_json(described)


def _describe_brief(brief: Brief, examples: Sequence[Content]) -> str:
    return _as_json(
        {
            "examples": [
                # A label covers the whole conversation, so the first turn alone would mislead.
                {"initial_answer": example.initial_answer, "explanation": " ".join(example.student_turns)}
                for example in examples
            ],
            "label": brief["label"],
            "lacks": brief["lacks"] and _name(brief["lacks"]),
            "voice": brief["voice"],
            "approach": brief["approach"],
            "variation": brief["seed"],
        }
    )


def _as_json(described: dict[str, object]) -> str:
    """Writes the value as JSON, in which no text can close its string and pose as something else."""
    return json.dumps({key: value for key, value in described.items() if value}, ensure_ascii=False, indent=1)


def _name(criterion_number: int) -> str:
    return f"criterion_{criterion_number}"
