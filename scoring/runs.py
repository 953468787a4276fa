"""Starting runs, and telling when one no longer describes its item."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.models import User
from cdp.jobs.connections import ModelChoice
from cdp.jobs.control import create_job
from cdp.jobs.models import Job, Unit
from criteria.versions import current_version
from datasets.models import Response
from items.editing import lock
from items.models import Item
from scoring.models import Result, Run
from scoring.setup import Setup

_COPIED = ("initial_answer", "explanation", "follow_ups", "text_key", "label", "origin")


class CannotRun(Exception):
    pass


@transaction.atomic
def start_run(item: Item, choice: ModelChoice, *, afresh: bool = False, by: User | None) -> Run:
    """A second click gets the first click's run."""
    item = lock(item)
    version = current_version(item)
    if version is None:
        raise CannotRun("Write the criteria first.")
    latest = item.runs.select_related("job").first()
    unchanged = (item.revision, Setup.of(item, version, choice).key, item.workspace.targets)
    if latest and (latest.item_revision, latest.setup_key, latest.targets) == unchanged:
        is_whole = latest.job.state == Job.State.DONE and not latest.job.units.filter(state=Unit.State.FAILED)
        if latest.job.is_active or (is_whole and not afresh):
            return latest
    return create_run(item, choice, item.responses.labelled(), afresh=afresh, by=by)


@transaction.atomic
def create_run(
    item: Item, choice: ModelChoice, responses: QuerySet[Response], *, afresh: bool = False, by: User | None
) -> Run:
    version = current_version(item)
    assert version
    setup = Setup.of(item, version, choice)
    results = _freeze(responses)
    if not results:
        raise CannotRun("Label some responses first.")
    if choice.connection and not afresh:
        _reuse(results, earlier_results(item, setup))
    waiting = [result.position for result in results if result.complete is None]
    # The built-in scorer's fit needs every response at once, so its job is one unit.
    positions = waiting if choice.connection else [0]
    latest = item.runs.first()
    run = item.runs.create(
        number=latest.number + 1 if latest else 1,
        job=create_job(
            "scoring",
            workspace_id=item.workspace_id,
            item_id=item.pk,
            choice=choice,
            positions=positions,
            by=by,
        ),
        version=version,
        item_revision=item.revision,
        problem=item.problem,
        answer=item.answer,
        figure_description=item.figure_description,
        prompt=setup.prompt,
        settings=setup.settings,
        setup_key=setup.key,
        target_values=item.workspace.targets,
        reused=len(results) - len(waiting),
    )
    for result in results:
        result.run_id = run.pk
    Result.objects.bulk_create(results, batch_size=1000)
    return run


def earlier_results(item: Item, setup: Setup) -> QuerySet[Result]:
    """Verdicts that need not be paid for again."""
    return Result.objects.filter(run__item=item, run__setup_key=setup.key, complete__isnull=False)


def what_changed_since(run: Run) -> str:
    """Empty while the run still describes its item."""
    item = run.item
    if run.item_revision == item.revision:
        return ""
    if run.version != current_version(item):
        return "the criteria have"
    if (run.problem, run.answer, run.figure_description) != (
        item.problem,
        item.answer,
        item.figure_description,
    ):
        return "the item has"
    return "the responses have"


def _freeze(responses: QuerySet[Response]) -> list[Result]:
    results, seen = [], set()
    for position, row in enumerate(responses.order_by("pk").values("pk", "fingerprint", *_COPIED)):
        sameness = (row.pop("fingerprint"), row["label"])
        results.append(
            Result(position=position, response_id=row.pop("pk"), is_repeat=sameness in seen, **row)
        )
        seen.add(sameness)
    return results


def _reuse(results: Iterable[Result], earlier: QuerySet[Result]) -> None:
    newest = dict(earlier.order_by("run", "-position").values_list("text_key", "pk"))
    outcomes = Result.objects.only("text_key", *Result.OUTCOME_FIELDS).in_bulk(newest.values())
    for result in results:
        if source := outcomes.get(newest.get(result.text_key)):
            for name in Result.OUTCOME_FIELDS:
                setattr(result, name, getattr(source, name))
