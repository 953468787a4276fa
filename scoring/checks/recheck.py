"""Rechecking a whole bank on a new model."""

from typing import NamedTuple

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model, why_not_in
from cdp.connections.estimates import Calls, CostEstimate
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from cdp.stats.readiness import assess
from scoring.checks.other_scorers import try_scorer
from scoring.engines.local_model.engine import reading_seconds
from scoring.models import Purpose, Readiness, Run
from scoring.runs import VERDICT_TOKENS
from scoring.signoff.standing import standings_of

# The scorer's instructions, an item and a response.
TYPICAL_PROMPT_CHARACTERS = 2500
TYPICAL_RESPONSE_CHARACTERS = 200
_RANK = [Readiness.NOT_READY.value, Readiness.UNCERTAIN.value, Readiness.READY.value]


class Recheck(NamedTuple):
    """An item's run, and the trial of the new scorer on it if one has begun."""

    before: Run
    after: Run | None
    # Why the new scorer cannot score this item.
    refusal: str = ""

    @property
    def is_running(self) -> bool:
        return self.after is not None and self.after.job.is_active

    @property
    def is_whole(self) -> bool:
        return self.after is not None and self.after.is_done and not self.after.unscored

    @property
    def is_waiting(self) -> bool:
        """Whether it was never begun, was stopped, or has responses that could not be scored."""
        return not self.is_running and not self.is_whole and not self.refusal

    @property
    def is_worse(self) -> bool:
        """Whether agreement or readiness fell. Failed calls say nothing, so it must be whole."""
        if self.after is None or not self.is_whole:
            return False
        agreement_fell = (self.after.mcc_value or 0) < (self.before.mcc_value or 0)
        return agreement_fell or _rank(self.after) < _rank(self.before)


def _rank(run: Run) -> int:
    return _RANK.index(assess(run.confusion, run.targets).state)


def rechecks(workspace: Workspace, choice: ModelChoice) -> list[Recheck]:
    """Each item that was approved, or else last tested, with another scorer. The worse come first."""
    baselines = []
    for standing in standings_of(list(workspace.items.filter(archived_at=None))).values():
        run = standing.approval.run if standing.approval else standing.run
        if run and not run.was_scored_by([choice]):
            baselines.append(run)

    tried = Run.objects.filter(parent__in=baselines, purpose=Purpose.OTHER_SCORER).select_related("job")
    after = {
        run.parent_id: run for run in tried.defer("prompt").order_by("pk") if run.was_scored_by([choice])
    }
    rows = [Recheck(run, after.get(run.pk), why_not_in(run.rubric.language, [choice])) for run in baselines]
    return sorted(rows, key=lambda each: not each.is_worse)


def estimate_rechecks(waiting: list[Recheck], choice: ModelChoice) -> CostEstimate:
    """The most that the waiting rechecks would cost, since a verdict that was bought is reused."""
    calls = 0
    for before, after, _ in waiting:
        calls += after.unscored if after and after.is_done else before.confusion.total + before.unscored
    criteria = sum(len(each.before.rubric.criteria) for each in waiting) / len(waiting)
    reply_tokens = round(VERDICT_TOKENS * criteria)
    local_seconds = reading_seconds(TYPICAL_RESPONSE_CHARACTERS) * criteria
    return CostEstimate([Calls(choice, calls, TYPICAL_PROMPT_CHARACTERS, reply_tokens, local_seconds)])


def start_rechecks(workspace: Workspace, *, model_seen: str, by: User) -> int:
    """Begins the rechecks that are waiting, or carries them on. Returns how many those were."""
    require_role(by, workspace.pk)
    choice = default_model(ModelRole.SCORER)
    if choice.key != model_seen:
        raise Refusal("The site's scorer has changed since you opened this page. Check it first.", "stale")

    waiting = [each for each in rechecks(workspace, choice) if each.is_waiting]
    for each in waiting:
        try_scorer(each.before, [choice], by=by)
    return len(waiting)
