"""The language-model scorer: one call judges one response on every criterion. It never sees a label."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, Literal

from pydantic import BaseModel, create_model

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from cdp.llm.types import ModelRequest, ShortText
from cdp.text.languages import noting_spanish
from criteria.rubric import Rubric
from datasets.content import Content
from scoring.engines.local_model.verdicts import read_response, scored_from
from scoring.engines.scorers import Scorer
from scoring.engines.verdicts import Scored, Verdict, flag_for_filters, gravest, students_words

PROMPT = Template((Path(__file__).parent / "prompts" / "scorer.txt").read_text(encoding="utf-8"))
# Stored verdicts and links are keyed on these, so a change here has every response scored afresh.
SETTINGS = {"temperature": 0, "max_tokens": 2000}
SPANISH_NOTE = (
    "The item is in Spanish. The student may write in Spanish, in English or in a mixture, and may write a "
    "decimal with a comma. Copy each quote untranslated, and write each reason in English."
)


class CriterionReply(BaseModel):
    quote: ShortText
    reason: ShortText
    met: bool


@cache
def reply_type(criteria_count: int) -> type[BaseModel]:
    """The reply's schema. Each criterion is a named property, so a missing verdict makes it invalid."""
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
    """The response as JSON, because no text inside a string can close it and pose as something else."""
    turns = [{"student": content.explanation}]
    for question, reply in content.follow_ups:
        turns += [{"proctorbot": question}, {"student": reply}]
    return json.dumps({"initial_answer": content.initial_answer, "conversation": turns}, ensure_ascii=False)


def instructions(rubric: Rubric) -> str:
    return noting_spanish(PROMPT.substitute(item=describe_item(rubric)), rubric.language, SPANISH_NOTE)


class ModelScorer(Scorer):
    """One language model on a connection, or a panel of three, of which the local model may be one."""

    is_local = False
    learns_from_labels = False
    gives_criteria_alone = False
    has_chance = True

    @classmethod
    def is_chosen_by(cls, choice: ModelChoice) -> bool:
        return choice.connection is not None

    @classmethod
    def choices_for(cls, members: Sequence[ModelChoice]) -> list[ModelChoice]:
        return list(members)

    @classmethod
    def prompt_and_settings(cls, rubric: Rubric) -> tuple[str, dict[str, Any]]:
        return instructions(rubric), SETTINGS

    @classmethod
    def name_in_sentence(cls, model_names: Sequence[str]) -> str:
        if len(model_names) == 1:
            return model_names[0]
        return f"a panel of {model_names[0]} and {model_names[1]}, with {model_names[2]}"

    @classmethod
    def name_in_table(cls, model_names: Sequence[str]) -> str:
        return ", ".join(model_names)

    async def score(self, caller: Caller, content: Content) -> Scored:
        members = self.setup.members
        if len(members) == 1:
            return await self._ask(caller, members[0], content)

        first, second = await asyncio.gather(*(self._ask(caller, each, content) for each in members[:2]))
        if first.complete is not None and first.complete == second.complete:
            # The local model gives no reasons until it is asked.
            explained = second if members[0].is_local_model else first
            return replace(explained, flag=gravest(first.flag, second.flag))

        third = await self._ask(caller, members[2], content)
        flag = gravest(first.flag, second.flag, third.flag)
        if third.complete not in (None, first.complete, second.complete):
            third = Scored(None, error="No two of the panel's models gave the same verdict.")
        return replace(third, flag=flag, needed_third=True)

    async def _ask(self, caller: Caller, choice: ModelChoice, content: Content) -> Scored:
        if choice.is_local_model:
            readings = await read_response(caller, self.setup.rubric, content)
            return replace(scored_from(readings), by_criteria_alone=None)

        shape = reply_type(len(self.setup.rubric.criteria))
        request = ModelRequest(
            choice.model,
            self.setup.prompt,
            describe_work(content),
            shape,
            is_essential=True,
            **self.setup.settings,
        )
        outcome = await caller.ask(choice, request)
        if outcome.value is None:
            return Scored(None, flag_for_filters([outcome.filtered]), outcome.raw, outcome.error)

        parts = dict(outcome.value)
        flag = parts.pop("flag")
        verdicts = [
            Verdict(quote=students_words(part.quote, content), reason=part.reason, met=part.met)
            for part in parts.values()
        ]
        return Scored(verdicts, "" if flag == "none" else flag, outcome.raw)


def _names(criteria_count: int) -> list[str]:
    return [f"criterion_{number}" for number in range(1, criteria_count + 1)]
