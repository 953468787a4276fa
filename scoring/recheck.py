"""Rechecking a whole bank on a new model."""

from typing import NamedTuple

from cdp.accounts.models import User, Workspace
from cdp.jobs.connections import ModelChoice
from cdp.jobs.estimates import Calls, Estimate
from scoring.estimate import VERDICT_TOKENS
from scoring.models import Purpose, Readiness, Run
from scoring.runs import derive_run
from scoring.setup import Setup
from scoring.stages import stages_of

# The scorer's instructions, an item and a response.
TYPICAL_PROMPT_CHARACTERS = 2500
_RANK = [Readiness.NOT_READY, Readiness.UNCERTAIN, Readiness.READY]


class Recheck(NamedTuple):
    baseline: Run
    rival: Run | None

    @property
    def is_worse(self) -> bool:
        if not self.rival or not self.rival.readiness:
            return False
        fell = _RANK.index(Readiness(self.rival.readiness)) < _RANK.index(Readiness(self.baseline.readiness))
        return fell or (self.rival.mcc_value or 0) < (self.baseline.mcc_value or 0)


def rechecks(workspace: Workspace, choice: ModelChoice) -> list[Recheck]:
    """Each item that was approved, or else last tested, with another scorer. The worse come first."""
    items, names = list(workspace.items.filter(archived_at=None)), [choice.model] if choice.connection else []
    stages, baselines = stages_of(items), []
    for item in items:
        stage = stages[item.pk]
        run = stage.approval.run if stage.approval else stage.run
        if run and run.model_names != names:
            run.item = item
            baselines.append(run)
    tried = (
        Run.objects.filter(parent__in=baselines, purpose=Purpose.RIVAL).select_related("job").defer("prompt")
    )
    rivals = {run.parent_id: run for run in tried.order_by("pk") if run.model_names == names}
    return sorted((Recheck(run, rivals.get(run.pk)) for run in baselines), key=lambda each: not each.is_worse)


def estimate_rechecks(waiting: list[Run], choice: ModelChoice) -> Estimate:
    calls = sum(run.confusion.total for run in waiting)
    criteria = sum(len(run.rubric.criteria) for run in waiting) / len(waiting)
    return Estimate([Calls(choice, calls, TYPICAL_PROMPT_CHARACTERS, round(VERDICT_TOKENS * criteria))])


def start_rechecks(waiting: list[Run], choice: ModelChoice, *, by: User) -> None:
    for run in waiting:
        derive_run(run, Purpose.RIVAL, Setup.of(run.version, run.rubric, [choice]), by=by)
