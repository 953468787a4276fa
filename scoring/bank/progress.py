"""How far "Run all" has got, and what it has found."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count

from cdp.connections.choices import connection_ids
from cdp.jobs.control import progress_of
from cdp.jobs.models import Job, Unit, UnitState
from scoring.engines.scorers import engine_named
from scoring.models import BankRunItem, Readiness

# Those that most need a look come first.
_ORDER = [Readiness.NOT_READY.value, Readiness.UNCERTAIN.value, Readiness.READY.value, ""]


@dataclass(frozen=True)
class BankRunProgress:
    items: int
    items_done: int
    responses: int
    responses_done: int
    # Items with responses that could not be scored, or whose own run somebody stopped.
    unfinished: int
    is_paid: bool
    calls: int
    cost: float | None
    cause: str


def scorer_name(job: Job) -> str:
    return engine_named(job.spec["engine"]).name_in_sentence(job.spec["model_names"])


def bank_progress(job: Job) -> BankRunProgress:
    columns = ("responses", "run__job", "run__job__state", "run__job__calls", "run__job__cost")
    parts = list(job.bank_items.filter(responses__gt=0, left_out="").values_list(*columns, named=True))
    done = [part for part in parts if part.run__job__state == Job.State.DONE]
    begun = [part for part in parts if part.run__job]
    under_way = [part.run__job for part in begun if part.run__job__state != Job.State.DONE]
    scored = Unit.objects.filter(job__in=under_way, state=UnitState.DONE).aggregate(units=Count("pk"))

    costs = [part.run__job__cost for part in begun]
    own = progress_of(job)
    return BankRunProgress(
        items=len(parts),
        items_done=len(done),
        responses=sum(part.responses for part in parts),
        responses_done=sum(part.responses for part in done) + scored["units"],
        unfinished=own.failed,
        is_paid=bool(connection_ids(job.spec["pins"])),
        calls=sum(part.run__job__calls for part in begun),
        cost=None if None in costs else sum(costs),
        cause=own.cause,
    )


def bank_results(job: Job) -> list[BankRunItem]:
    parts = job.bank_items.select_related("item__workspace", "run__job").defer("run__prompt")
    return sorted(parts, key=_urgency)


def _urgency(part: BankRunItem) -> tuple[int, float, int]:
    if part.run is None or part.left_out:
        return len(_ORDER) + bool(part.left_out), 0, part.item_id
    return _ORDER.index(part.run.readiness), part.run.mcc_value or 0, part.item_id


def readiness_counts(parts: list[BankRunItem]) -> list[tuple[int, str]]:
    """How many items came out each way, in words."""
    counts = Counter(part.run.readiness for part in parts if part.run and not part.left_out)
    return [(counts[each], each.label.lower()) for each in Readiness if counts[each]]
