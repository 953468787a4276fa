"""What running many items would take, in a fixed number of queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Avg, Count, Max

from cdp.connections.choices import ModelChoice, why_not_in
from cdp.connections.estimates import CostEstimate
from criteria.versions import current_versions, rubric_of
from datasets.models import Response
from items.models import Item
from scoring.changes import changes_since_each
from scoring.engines.scorers import TEXT_LENGTH, Setup
from scoring.models import Purpose, Run
from scoring.runs import calls_to_score

ARCHIVED = "It is archived."
NO_CRITERIA = "It has no criteria."
NO_LABELS = "It has no labelled responses."


class Labelled(NamedTuple):
    responses: int
    different: int
    typical_length: float


class DueRun(NamedTuple):
    item: Item
    setup: Setup
    labelled: Labelled


@dataclass(frozen=True)
class BankRunPlan:
    due: list[DueRun]
    # The latest run of each item that this scorer has already scored as it stands.
    up_to_date: list[Run]
    left_out: list[tuple[Item, str]]

    @property
    def responses(self) -> int:
        return sum(each.labelled.responses for each in self.due)

    @property
    def estimate(self) -> CostEstimate:
        """The most that it would take, since a verdict that was bought before is reused."""
        parts = []
        for _, setup, labelled in self.due:
            parts += calls_to_score(setup, labelled.different, round(labelled.typical_length))
        return CostEstimate(parts)


def plan_bank_run(items: Sequence[Item], choices: Sequence[ModelChoice]) -> BankRunPlan:
    ids = [item.pk for item in items]
    versions = current_versions(ids)
    labelled = _labelled(ids)
    standing = _unchanged_runs(items)

    plan = BankRunPlan([], [], [])
    for item in items:
        if item.archived_at:
            plan.left_out.append((item, ARCHIVED))
        elif item.pk not in versions:
            plan.left_out.append((item, NO_CRITERIA))
        elif item.pk not in labelled:
            plan.left_out.append((item, NO_LABELS))
        elif why := why_not_in(item.language, choices):
            plan.left_out.append((item, why))
        else:
            setup = Setup.of(versions[item.pk], rubric_of(item, versions[item.pk]), choices)
            run = standing.get(item.pk)
            if run and run.setup_key == setup.key and run.was_scored_by(choices):
                plan.up_to_date.append(run)
            else:
                plan.due.append(DueRun(item, setup, labelled[item.pk]))
    return plan


def _labelled(item_ids: list[int]) -> dict[int, Labelled]:
    by_item = Response.objects.labelled().filter(item__in=item_ids).values_list("item")
    rows = by_item.annotate(Count("pk"), Count("text_key", distinct=True), length=Avg(TEXT_LENGTH))
    return {item_id: Labelled(*counts) for item_id, *counts in rows}


def _unchanged_runs(items: Sequence[Item]) -> dict[int, Run]:
    """Each item's latest run, if that is whole and nothing has changed since."""
    by_id = {item.pk: item for item in items}
    working = Run.objects.filter(item__in=by_id, purpose=Purpose.WORKING).order_by()
    latest = Run.objects.filter(pk__in=working.values("item").annotate(last=Max("pk")).values("last"))
    whole = latest.filter(job__state="done", unscored=0)
    runs = list(whole.select_related("job").defer("prompt"))
    for run in runs:
        run.item = by_id[run.item_id]
    changes = changes_since_each(runs)
    return {run.item_id: run for run in runs if not changes[run.pk]}
