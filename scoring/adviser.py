"""A language model reads a working run's errors and proposes an edit."""

import json
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction
from pydantic import BaseModel, field_validator

from cdp.accounts.models import User
from cdp.jobs.connections import ModelChoice
from cdp.jobs.control import create_job
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.llm.types import Outcome, Request
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA
from criteria.versions import save_version
from items.editing import lock
from scoring.filters import filtered_results
from scoring.llm_scorer import describe_item, describe_work
from scoring.models import Proposal, Purpose, Result, Run
from scoring.runs import derive_run, start_run
from scoring.setup import Setup, models_of

INSTRUCTIONS = (Path(__file__).parent / "prompts" / "adviser.txt").read_text(encoding="utf-8")
SHOWN = {"fp": 15, "fn": 15, "tp": 4, "partial-rejected": 4}
LONGEST_SHOWN = 3000


class Pattern(BaseModel):
    summary: str
    ids: list[int]


class Advice(BaseModel):
    patterns: list[Pattern]
    criteria: list[str]
    guidance: str

    @field_validator("criteria")
    @classmethod
    def _within_limits(cls, criteria: list[str]) -> list[str]:
        criteria = [text.strip() for text in criteria if text.strip()]
        if not 1 <= len(criteria) <= MOST_CRITERIA or max(map(len, criteria)) > MAX_CRITERION_CHARACTERS:
            raise ValueError("There must be one to seven criteria, none of them overlong.")
        return criteria


@transaction.atomic
def ask_for_advice(run: Run, choice: ModelChoice, *, by: User) -> None:
    lock(run.item)
    if not run.proposals.filter(job__state__in=Job.ACTIVE).exists():
        run.proposals.create(job=create_job("advice", run.item, [0], choices=[choice], by=by))


@transaction.atomic
def try_proposal(proposal: Proposal, *, by: User) -> None:
    proposal.trial = derive_run(proposal.run, Purpose.TRIAL, proposed_setup(proposal), by=by)
    proposal.save(update_fields=["trial"])


@transaction.atomic
def accept_proposal(proposal: Proposal, *, by: User) -> Run:
    """Raises StaleEdit if the criteria have changed since. The trial's verdicts are reused."""
    run, note = proposal.run, f"Proposed by {proposal.job.model_names[0]}"[:200]
    save_version(
        run.item,
        criteria=proposal.criteria,
        guidance=proposal.guidance,
        note=note,
        edition=run.version.number,
        by=by,
    )
    return start_run(run.item, *models_of(run), by=by)


def proposed_setup(proposal: Proposal) -> Setup:
    run = proposal.run
    rubric = replace(run.rubric, criteria=tuple(proposal.criteria), guidance=proposal.guidance)
    return Setup.of(run.version, rubric, models_of(run))


class AdviceWork(ModelWork):
    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        run, adviser = self.job.proposal.run, self.choices[0]
        results = [
            result
            for shown, most in SHOWN.items()
            for result in filtered_results(run, shown)[1].filter(is_repeat=False)[:most]
            if result.content.length <= LONGEST_SHOWN
        ]
        self.shown = {result.position for result in results}
        material = {
            "item": json.loads(describe_item(run.rubric)),
            "responses": list(map(_described, results)),
        }
        asked = json.dumps(material, ensure_ascii=False)
        request = Request(adviser.model, INSTRUCTIONS, asked, Advice, temperature=0.7, max_tokens=4000)
        return {0: self.caller.ask(adviser, request)}

    def store(self, results: dict[int, Outcome]) -> set[int]:
        proposal = self.job.proposal
        for outcome in results.values():
            proposal.error = outcome.error
            if isinstance(advice := outcome.value, Advice):
                proposal.criteria = advice.criteria
                proposal.guidance = advice.guidance.strip()[:MAX_CRITERION_CHARACTERS]
                proposal.patterns = [
                    {"summary": pattern.summary, "positions": sorted(self.shown.intersection(pattern.ids))}
                    for pattern in advice.patterns
                ]
            proposal.save()
        return {position for position, outcome in results.items() if outcome.value is None}


def _described(result: Result) -> dict[str, Any]:
    return {
        "id": result.position,
        **json.loads(describe_work(result.content)),
        "teacher_label": result.label,
        "accepted": result.complete,
        "scorer_verdicts": [{"met": each["met"], "reason": each["reason"]} for each in result.verdicts],
    }
