"""A verdict is bought once: any run in a workspace reuses another's, for the same set-up and text."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from cdp.jobs.models import Unit, UnitState
from scoring.models import Purpose, Result, Run


def runs_to_reuse(workspace_id: int, setup_key: str) -> QuerySet[Run]:
    """A workspace's runs with this set-up. Repeats are left out: they are there to differ."""
    alike = Run.objects.filter(item__workspace=workspace_id, setup_key=setup_key)
    return alike.exclude(purpose=Purpose.REPEAT).order_by()


def verdicts_in(runs: QuerySet[Run]) -> QuerySet[Result]:
    # Listed first, so that the database reads results by their run.
    run_ids = list(runs.values_list("pk", flat=True))
    return Result.with_sealed.filter(run__in=run_ids, complete__isnull=False)


def reuse(results: Sequence[Result], verdicts: QuerySet[Result]) -> list[Result]:
    """Gives each result the newest of these verdicts on its text. Returns the results that got one."""
    newest = dict(verdicts.order_by("run_id", "-position").values_list("text_key", "pk"))
    wanted = [result for result in results if result.text_key and result.text_key in newest]
    outcomes = Result.with_sealed.only(*Result.OUTCOME_FIELDS)
    sources = outcomes.in_bulk({newest[result.text_key] for result in wanted})
    for result in wanted:
        source = sources[newest[result.text_key]]
        for name in Result.OUTCOME_FIELDS:
            setattr(result, name, getattr(source, name))
    return wanted


def first_of_each_text(results: Sequence[Result]) -> list[Result]:
    """The first result with each text. Only it is asked about, and the others share its outcome."""
    first: dict[str, Result] = {}
    for result in results:
        first.setdefault(result.text_key, result)
    return list(first.values())


def same_texts_in(run: Run) -> dict[str, list[int]]:
    """For each text that several of a run's unscored results have, their ids."""
    by_text = defaultdict(list)
    for text_key, pk in run.all_results.filter(complete=None).values_list("text_key", "pk"):
        by_text[text_key].append(pk)
    return {text_key: ids for text_key, ids in by_text.items() if len(ids) > 1}


def verdicts_bought_meanwhile(run: Run, results: Sequence[Result]) -> QuerySet[Result]:
    """Verdicts on these texts by other runs that were still at work when this one was made."""
    overlapping = Q(job__finished_at=None) | Q(job__finished_at__gte=run.job.created_at)
    verdicts = verdicts_in(_others(run).filter(overlapping))
    return verdicts.filter(text_key__in=[result.text_key for result in results])


def another_has_calls_in_flight(run: Run) -> bool:
    """Whether another run of this set-up awaits verdicts. A cancelled one counts: it will store them."""
    leased = Unit.objects.filter(state=UnitState.PENDING, leased_until__gt=timezone.now())
    return leased.filter(job__in=_others(run).values("job")).exists()


def _others(run: Run) -> QuerySet[Run]:
    return runs_to_reuse(run.job.workspace_id, run.setup_key).exclude(pk=run.pk)
