"""The language-model scorer: one call judges one response on every criterion. It never sees a label."""

import json
import re
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, Literal

from pydantic import BaseModel, create_model

from cdp.llm.types import Request
from datasets.content import Content
from scoring.verdicts import Rubric, Verdict

PROMPT = Template((Path(__file__).parent / "prompts" / "scorer.txt").read_text(encoding="utf-8"))
SETTINGS = {"temperature": 0, "max_tokens": 2000}


class CriterionReply(BaseModel):
    quote: str
    reason: str
    met: bool


@cache
def reply_type(criteria_count: int) -> type[BaseModel]:
    """A named property for each criterion, so that a missing verdict makes the whole reply invalid."""
    fields: dict[str, Any] = dict.fromkeys(_names(criteria_count), CriterionReply)
    fields["flag"] = Literal["none", "off_topic", "instructs_scorer", "distress"]
    return create_model("Scores", **fields)


def describe_item(rubric: Rubric) -> str:
    described = {
        "problem": rubric.problem,
        "figure": rubric.figure_description,
        "right_answer": rubric.answer,
        "criteria": dict(zip(_names(len(rubric.criteria)), rubric.criteria, strict=True)),
        "guidance": rubric.guidance,
    }
    return json.dumps({key: text for key, text in described.items() if text}, ensure_ascii=False, indent=1)


def describe_work(content: Content) -> str:
    """JSON, because no text inside a string can close it and pose as something else."""
    turns = [{"student": content.explanation}]
    for question, reply in content.follow_ups:
        turns += [{"proctorbot": question}, {"student": reply}]
    return json.dumps({"initial_answer": content.initial_answer, "conversation": turns}, ensure_ascii=False)


def instructions(rubric: Rubric) -> str:
    return PROMPT.substitute(item=describe_item(rubric))


def scoring_request(
    content: Content, *, model: str, prompt: str, criteria_count: int, settings: dict[str, Any]
) -> Request:
    return Request(model, prompt, describe_work(content), reply_type(criteria_count), **settings)


def read_reply(reply: BaseModel, content: Content) -> tuple[list[Verdict], str]:
    """The verdicts in the criteria's order, and the flag or ""."""
    parts = dict(reply)
    flag = parts.pop("flag")
    verdicts = [
        Verdict(quote=_students_words(part.quote, content), reason=part.reason, met=part.met)
        for part in parts.values()
    ]
    return verdicts, "" if flag == "none" else flag


def _students_words(quote: str, content: Content) -> str:
    """The quote as the student typed it, or "" if they never did."""
    texts = [*content.student_turns, content.initial_answer]
    if any(quote in text for text in texts):
        return quote.strip()
    pattern = r"\s+".join(map(re.escape, quote.strip("\"“”'.… ").split()))
    found = (re.search(pattern, text, re.IGNORECASE) for text in texts)
    return next((match[0] for match in found if match), "")


def _names(criteria_count: int) -> list[str]:
    return [f"criterion_{number}" for number in range(1, criteria_count + 1)]
