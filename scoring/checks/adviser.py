"""A language model reads a working run's errors and proposes an edit."""

import json
from collections.abc import Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice, require_language
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.work import ModelWork
from cdp.llm.types import ModelOutcome, ModelRequest
from cdp.refusal import Refusal
from criteria.models import MAX_CRITERION_CHARACTERS
from criteria.versions import current_version, save_version
from scoring.changes import changes_since
from scoring.checks.advice import Advice
from scoring.checks.local_advice import LocalAdviser
from scoring.engines.llm_scorer import describe_item, describe_work
from scoring.engines.scorers import Setup, choices_of
from scoring.models import Proposal, Purpose, Result, Run
from scoring.results.filters import filtered_results
from scoring.runs import copies_of, derive_run, lock_for_scoring, require_working, rerun

INSTRUCTIONS = (Path(__file__).parent / "prompts" / "adviser.txt").read_text(encoding="utf-8")
# The most results to show the model, by results filter.
SHOWN = {"fp": 15, "fn": 15, "tp": 4, "partial-rejected": 4}
LONGEST_SHOWN = 3000
NO_EDIT = "The model proposed no change to the wording. You can ask again."


def latest_proposal(run: Run) -> Proposal | None:
    """The newest for this run's wording and scorer. Relabelling, or a dismissed request, does not undo it."""
    alike = Proposal.objects.filter(run__item=run.item_id, run__setup_key=run.setup_key)
    alike = alike.exclude(job__is_dismissed=True, criteria=[])
    proposal = alike.select_related("job", "run__job", "trial__job").order_by("pk").last()
    return proposal if proposal and proposal.run.rubric == run.rubric else None


@transaction.atomic
def ask_for_advice(run: Run, choice: ModelChoice, *, by: User) -> None:
    """Starts a job in which a language model proposes an edit."""
    require_role(by, run.item.workspace_id)
    require_working(run)
    if not choice.is_language_model:
        raise Refusal("No language model is on offer just now, so none was asked.", "no_model")
    require_language(run.rubric.language, [choice])

    item = lock_for_scoring(run.item)
    # Only those that the page shows, since a paused one must be resumed or dismissed there.
    asked = item.jobs.filter(proposal__run__setup_key=run.setup_key)
    refuse_while_unfinished(asked, "A request for advice")
    run.proposals.create(job=create_job("advice", item, [0], choices=[choice], by=by))


@transaction.atomic
def try_proposal(proposal: Proposal, *, by: User) -> None:
    """Scores the run's responses with the proposed wording, which is not saved."""
    run = proposal.run
    require_role(by, run.item.workspace_id)
    _require_wording(proposal)

    proposal.trial = derive_run(run, Purpose.TRIAL, proposed_setup(proposal), copies_of(run), by=by)
    proposal.save(update_fields=["trial"])


@transaction.atomic
def accept_proposal(proposal: Proposal, *, by: User) -> Run:
    """Saves the proposed wording as a version, and tests it. The trial's verdicts are reused."""
    run = proposal.run
    require_role(by, run.item.workspace_id)
    _require_wording(proposal)

    item = run.item = lock_for_scoring(run.item)
    current = current_version(item)
    assert current
    is_accepted_already = (current.criteria, current.guidance) == (proposal.criteria, proposal.guidance)
    if changes_since(run).wording and not is_accepted_already:
        raise Refusal("The wording has changed since this was proposed, so nothing was saved.", "stale")

    note = f"Proposed by {proposal.job.model_names[0]}"[:200]
    save_version(
        item, criteria=proposal.criteria, guidance=proposal.guidance, note=note, edition=current.number, by=by
    )
    return rerun(run, by=by)


def _require_wording(proposal: Proposal) -> None:
    if not proposal.criteria:
        raise Refusal("This proposal has no wording to use.", "no_wording")


def proposed_setup(proposal: Proposal) -> Setup:
    run = proposal.run
    rubric = replace(run.rubric, criteria=tuple(proposal.criteria), guidance=proposal.guidance)
    return Setup.of(run.version, rubric, choices_of(run))


class AdviceWork(ModelWork):
    """Shows the model a sample of a run's results, and stores its proposal."""

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        run = self.job.proposal.run
        [adviser] = self.choices
        if adviser.is_local_model:
            local = LocalAdviser.of(run)
            self.shown = {result.position for result in local.shown}
            return {0: local.advise(self.caller)}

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
        request = ModelRequest(adviser.model, INSTRUCTIONS, asked, Advice, temperature=0.7, max_tokens=4000)
        return {0: self.caller.ask(adviser, request)}

    def store(self, results: dict[int, ModelOutcome]) -> set[int]:
        proposal = self.job.proposal
        for outcome in results.values():
            proposal.error = outcome.error
            if isinstance(outcome.value, Advice):
                self._take_in(outcome.value, proposal)
            proposal.save()
        return {position for position, outcome in results.items() if outcome.value is None}

    def _take_in(self, advice: Advice, proposal: Proposal) -> None:
        rubric = proposal.run.rubric
        guidance = advice.guidance.strip()[:MAX_CRITERION_CHARACTERS]
        if (tuple(advice.criteria), guidance) == (rubric.criteria, rubric.guidance):
            proposal.error = NO_EDIT
            return

        proposal.criteria = advice.criteria
        proposal.guidance = guidance
        proposal.patterns = [
            {"summary": pattern.summary, "positions": sorted(self.shown.intersection(pattern.ids))}
            for pattern in advice.patterns
        ]


def _described(result: Result) -> dict[str, Any]:
    return {
        "id": result.position,
        **json.loads(describe_work(result.content)),
        "teacher_label": result.label,
        "accepted": result.complete,
        "scorer_verdicts": [{"met": each["met"], "reason": each["reason"]} for each in result.verdicts],
    }
