from typing import Any, Literal

from django.db.models import F, QuerySet
from ninja import Query, Router, Schema
from pydantic import BaseModel, ConfigDict, Field

from cdp.api.auth import ApiRequest
from cdp.api.bodies import Sent
from cdp.api.paging import paged
from cdp.api.routes.contents import ContentOut, VerdictOut
from cdp.refusal import Refusal
from scoring.access import get_run
from scoring.models import Readiness, Result
from scoring.results.as_json import figures_json
from scoring.results.filters import filtered_results
from scoring.results.tally import Tally

router = Router(tags=["Results"])


class ResultFilter(Sent):
    show: Literal["disagreements", "agreements", "tp", "fn", "fp", "tn", "unscored", "flagged"] | None = (
        Field(None, description="`fp` is those wrongly accepted, and `fn` those wrongly rejected.")
    )


class ResultOut(ContentOut):
    response_id: int
    external_id: str
    label: str = Field(description="Like the text, as it stood when the run began.")
    complete: bool | None = Field(description="Whether it met every criterion. Null if it is unscored.")
    verdicts: list[VerdictOut] = Field(description="One for each criterion, in order.")
    flag: str = Field(description="Why a person should read it, or empty.")
    error: str = Field(description="Why it is unscored, or empty.")
    is_repeat: bool = Field(description="The same as an earlier response, and so in no figure.")
    erased: bool = Field(description="Its text has been erased. It still counts in the figures.")

    @staticmethod
    def resolve_erased(result: Result) -> bool:
        return not result.text_key


class IntervalOut(Schema):
    value: float | None = Field(description="Null where it is undefined.")
    low: float | None
    high: float | None


class FiguresOut(BaseModel):
    """Names the chief keys. The others pass through, so that the API never lags behind `cdp score`."""

    model_config = ConfigDict(extra="allow")

    readiness: Readiness
    summary: str = Field(description="The result in a sentence.")
    scored: int
    unscored: int
    tp: int = Field(description="Correct, and accepted.")
    fn: int = Field(description="Correct, but rejected.")
    fp: int = Field(description="Not correct, but accepted.")
    tn: int = Field(description="Not correct, and rejected.")
    metrics: dict[str, IntervalOut] = Field(
        description="`mcc`, `kappa`, `fpr`, `fnr`, `accuracy` and `fpr_partial`. Each has a `value`, "
        "and the `low` and `high` ends of its 95% interval."
    )


@router.get("/runs/{run_id}/figures", response=FiguresOut, summary="Read a run's figures")
def read_figures(request: ApiRequest, run_id: int) -> dict[str, Any]:
    """Every key that `cdp score --json` prints, less `results`. Refused while the run is under way."""
    run = get_run(request, run_id)
    if run.job.is_active:
        raise Refusal(f"{run} is still under way, so it has no figures yet.", "under_way")
    # Watching a sealed run's totals grow would tell how each of its responses was scored.
    if run.is_sealed and not run.is_done:
        raise Refusal(f"{run} stopped short. Resume it to get its figures.", "unfinished")
    return figures_json(Tally(run))


@router.get("/runs/{run_id}/results", response=list[ResultOut], summary="List a run's results")
@paged
def list_results(request: ApiRequest, run_id: int, wanted: Query[ResultFilter]) -> QuerySet[Result]:
    """One for each response, in the run's own order. A run on the sealed set has only figures."""
    run = get_run(request, run_id)
    if run.is_sealed:
        raise Refusal("This run was on the sealed set, so it has only figures.", "sealed")

    _, results = filtered_results(run, wanted.show or "")
    return results.defer("raw_reply").annotate(external_id=F("response__external_id")).order_by("position")
