from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from ninja import Query, Router, Schema
from pydantic import Field

from cdp.accounts.access import get_workspace
from cdp.api.auth import ApiRequest
from cdp.api.bodies import Sent
from cdp.api.errors import invalid
from cdp.api.idempotency import TAKES_KEY, once
from cdp.api.paging import paged, paged_with
from cdp.connections.choices import ModelChoice, default_model
from cdp.connections.estimates import CostEstimate
from cdp.connections.models import ModelRole
from cdp.jobs import control
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from items.access import get_item
from scoring import runs as actions
from scoring.access import get_run
from scoring.engines.local import scorers_on_offer
from scoring.engines.scorers import Setup, require_one_or_a_panel
from scoring.models import Purpose, Readiness, Run
from scoring.signoff.standing import standing_of

router = Router(tags=["Runs"])


class RunIn(Sent):
    scorers: list[str] = Field(
        default=[],
        max_length=3,
        description="One scorer's `id`, or three for a panel. By default, the site's scorer.",
    )
    afresh: bool = Field(
        default=False, description="Ask a connected model again, even where a verdict could be reused."
    )

    def choices(self) -> list[ModelChoice]:
        on_offer = {choice.key: choice for choice in scorers_on_offer()}
        if not self.scorers:
            return [default_model(ModelRole.SCORER, list(on_offer.values()))]

        for position, key in enumerate(self.scorers):
            if key not in on_offer:
                raise invalid(f"scorers[{position}]", f"The scorers on offer are {', '.join(on_offer)}")
        choices = [on_offer[key] for key in self.scorers]
        try:
            require_one_or_a_panel(choices)
        except Refusal as refusal:
            raise invalid("scorers", str(refusal)) from None
        return choices


class ScorerOut(Schema):
    id: str
    name: str
    is_default: bool


class EstimateOut(Schema):
    calls: int = Field(description="Calls to connected models.")
    call_cap: int = Field(description="With retries, the run stops at this many.")
    cost: float | None = Field(description="In US dollars, or null if a model has no known price.")
    reused: int = Field(description="Earlier verdicts that need no call.")
    models: list[str]
    local_minutes: int = Field(description="Roughly how long the local model needs on two cores.")
    warnings: list[str]


class RunOut(Schema):
    id: int
    item_id: int
    number: int | None
    purpose: Purpose
    version: int = Field(validation_alias="version.number", description="Of the criteria that it tested.")
    scorer: str = Field(validation_alias="scorer_short_name")
    state: Job.State = Field(validation_alias="job.state")
    readiness: Readiness | None = Field(description="Null until it is done.")
    is_current: bool = Field(description="Whether `readiness` is a claim about the item as it is today.")
    created_at: datetime = Field(validation_alias="job.created_at")

    @staticmethod
    def resolve_readiness(run: Run) -> str | None:
        return run.readiness or None


class ProgressOut(Schema):
    total: int = Field(description="Pieces of work: for a connected model, the texts to ask about.")
    done: int
    failed: int
    cause: str = Field(description="Why it is waiting or has stopped, or empty.")


class WatchedRunOut(RunOut):
    progress: ProgressOut
    calls: int = Field(validation_alias="job.calls")
    cost: float | None = Field(validation_alias="job.cost", description="So far, or null if it is unknown.")


def _with_currency(runs: list[Any]) -> list[Any]:
    """Says of one item's runs whether each still holds."""
    standing = standing_of(runs[0].item) if runs else None
    for run in runs:
        run.is_current = bool(standing and run.readiness and standing.rests_on(run))
    return runs


def _watched(request: ApiRequest, run_id: int) -> Run:
    (run,) = _with_currency([get_run(request, run_id)])
    run.progress = control.progress_of(run.job)
    return run


@router.get("/workspaces/{workspace_id}/scorers", response=list[ScorerOut], summary="List scorers")
@paged
def list_scorers(request: ApiRequest, workspace_id: int) -> list[dict[str, object]]:
    get_workspace(request, workspace_id)
    on_offer = scorers_on_offer()
    default = default_model(ModelRole.SCORER, on_offer)
    return [{"id": each.key, "name": str(each), "is_default": each == default} for each in on_offer]


@router.get("/items/{item_id}/runs/estimate", response=EstimateOut, summary="Estimate a run")
def estimate_run(request: ApiRequest, item_id: int, wanted: Query[RunIn]) -> CostEstimate:
    item = get_item(request, item_id)
    choices = wanted.choices()
    has_chance = Setup.current(item, choices).engine.has_chance
    return actions.estimate_working_run(item, choices, afresh=wanted.afresh and has_chance)


@router.post(
    "/items/{item_id}/runs", response={202: WatchedRunOut}, summary="Start a run", openapi_extra=TAKES_KEY
)
def start_run(request: ApiRequest, item_id: int, body: RunIn = RunIn()) -> Run:  # noqa: B008
    """Scores the labelled responses in the background. Read the run until its `state` is `done`.

    If nothing has changed since the latest run, that run is the answer, and is resumed if it had stopped.
    """
    item = get_item(request, item_id)
    choices = body.choices()
    run_id = once(request, lambda: actions.start_run(item, *choices, afresh=body.afresh, by=request.user).pk)
    return _watched(request, run_id)


@router.get("/items/{item_id}/runs", response=list[RunOut], summary="List runs")
@paged_with(_with_currency)
def list_runs(request: ApiRequest, item_id: int) -> QuerySet[Run]:
    """The runs on the working set, newest first."""
    return actions.working_runs(get_item(request, item_id)).defer("prompt", "frozen_rubric")


@router.get("/runs/{run_id}", response=WatchedRunOut, summary="Read a run's progress")
def read_run(request: ApiRequest, run_id: int) -> Run:
    """A run that reaches a cap is `paused`, and `progress.cause` says so."""
    return _watched(request, run_id)


@router.post("/runs/{run_id}/cancel", response=WatchedRunOut, summary="Cancel a run")
def cancel_run(request: ApiRequest, run_id: int) -> Run:
    """Keeps what is done. A run that has finished stays `done`."""
    control.cancel(get_run(request, run_id).job, by=request.user)
    return _watched(request, run_id)


@router.post("/runs/{run_id}/resume", response=WatchedRunOut, summary="Resume a run")
def resume_run(request: ApiRequest, run_id: int) -> Run:
    """Carries on where it stopped, and tries unscored responses again. Nothing is paid for twice."""
    actions.carry_on(get_run(request, run_id), by=request.user)
    return _watched(request, run_id)
