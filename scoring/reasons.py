"""The local model gives its verdicts first. Its reasons follow, in jobs of their own."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from django.db import transaction
from django.db.models import Case, F, QuerySet, When

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import LOCAL, Pin, from_pins, is_local_pin
from cdp.jobs import control
from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork
from cdp.local.batching import run_all
from cdp.local.tasks import Task
from cdp.refusal import Refusal
from criteria.rubric import Rubric
from datasets.content import Content
from items.editing import lock
from items.models import Item
from scoring.engines.local_model.reasons import explain
from scoring.engines.local_model.stored import ReadingStore
from scoring.engines.verdicts import Verdict, lacks_reason
from scoring.models import Result, Run
from scoring.results.filters import filtered_results

KIND = "reasons"
# About a minute's work on two cores.
MOST_UNASKED = 15

# By the index of their criterion.
Reasons = dict[int, Verdict]


class Marked(NamedTuple):
    """A response or a turn, with its verdicts."""

    rubric: Rubric
    content: Content
    verdicts: list[Verdict]


class ReasonsWork(LocalWork):
    """Writes the reasons that some records lack. Erasing does not wait for it, so `keep` must look first."""

    AT_ONCE: ClassVar[int] = 5

    @property
    def width(self) -> int:
        return self.AT_ONCE

    @abstractmethod
    def fetch(self, record_id: int) -> Marked | None:
        """None if it has been erased."""

    @abstractmethod
    def keep(self, record_id: int, reasons: Reasons) -> None: ...

    def compute(self, positions: list[int]) -> dict[int, Reasons]:
        tasks: dict[tuple[int, int], Task[Verdict]] = {}
        for position in positions:
            if marked := self.fetch(self.job.spec["ids"][position]):
                rubric, content, verdicts = marked
                tasks |= {
                    (position, index): explain(rubric, rubric.criteria[index], content, met=verdict["met"])
                    for index, verdict in enumerate(verdicts)
                    if lacks_reason(verdict)
                }

        reasons: dict[int, Reasons] = {position: {} for position in positions}
        for (position, index), verdict in zip(tasks, run_all(tasks.values()), strict=True):
            reasons[position][index] = verdict
        return reasons

    def store(self, position: int, result: Reasons) -> None:
        self.keep(self.job.spec["ids"][position], result)


def with_reasons(verdicts: list[Verdict], reasons: Reasons) -> list[Verdict]:
    return [reasons.get(index, verdict) for index, verdict in enumerate(verdicts)]


class ResultReasons(ReasonsWork):
    def fetch(self, record_id: int) -> Marked | None:
        result = _unerased(record_id).first()
        return Marked(result.run.rubric, result.content, result.verdicts) if result else None

    def keep(self, record_id: int, reasons: Reasons) -> None:
        if result := _unerased(record_id).select_for_update().first():
            result.verdicts = with_reasons(result.verdicts, reasons)
            result.save(update_fields=["verdicts"])
            ReadingStore(result.run.item_id, result.run.rubric).keep_reasons(result.text_key, reasons)


def _unerased(result_id: int) -> QuerySet[Result]:
    return Result.objects.filter(pk=result_id).exclude(text_key="")


def explain_disagreements(run: Run) -> None:
    """Starts on the reasons for a run's first disagreements. Those that its wording caused come first."""
    _, disagreements = filtered_results(run, "disagreements")
    by_the_wording = Case(When(by_criteria_alone=F("complete"), then=0), default=1)
    first = disagreements.filter(is_repeat=False).order_by(by_the_wording, *disagreements.query.order_by)
    explain_results(run, first[:MOST_UNASKED])


def explain_results(run: Run, results: Iterable[Result]) -> Job | None:
    """Starts a job, which the item's next run cancels, for those that lack reasons. None if none does."""
    ids = [result.pk for result in results if any(map(lacks_reason, result.verdicts))]
    if not ids:
        return None
    spec = {"ids": ids, "is_unasked": True}
    return control.create_job(KIND, run.item, range(len(ids)), choices=[LOCAL], spec=spec)


def stop_explaining_disagreements(item: Item) -> None:
    """Leaves the processor to a new run, whose disagreements will matter more."""
    for job in item.jobs.filter(kind=KIND, state__in=Job.UNFINISHED, spec__is_unasked=True):
        control.cancel(job, by=None)


def explain_result(result: Result, *, by: User) -> None:
    """Asks for one result's reasons."""
    run = result.run
    require_role(by, run.item.workspace_id)
    ask_for_reasons(KIND, run.item, result.pk, result.verdicts, run.job.pins, by=by)


@transaction.atomic
def ask_for_reasons(
    kind: str, item: Item, record_id: int, verdicts: Sequence[Verdict], pins: list[Pin], *, by: User
) -> None:
    """Starts a job for one record, unless it has its reasons or is about to. `pins` are its scorer's.

    The caller has checked that `by` may read the record.
    """
    if lock(item).archived_at:
        raise Refusal("This item is archived. Restore it first.", "archived")
    if not any(map(lacks_reason, verdicts)):
        return

    choices = from_pins([pin for pin in pins if is_local_pin(pin)])
    if not choices:
        raise Refusal("That run was imported. Test the criteria again first.", "imported")
    if job := jobs_by_record(item.jobs.filter(kind=kind)).get(record_id):
        control.resume(job, by=None)
    else:
        control.create_job(kind, item, [0], choices=choices, spec={"ids": [record_id]}, by=by)


def jobs_by_record(jobs: QuerySet[Job]) -> dict[int, Job]:
    """The unfinished ones, by the id of each record that they are to explain."""
    return {record_id: job for job in jobs.filter(state__in=Job.UNFINISHED) for record_id in job.spec["ids"]}
