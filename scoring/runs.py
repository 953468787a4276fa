"""Starting runs, and telling when one no longer describes its item."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.models import User
from cdp.jobs.connections import ModelChoice
from cdp.jobs.control import create_job
from cdp.jobs.models import Unit
from cdp.refusal import Refusal
from criteria.versions import current_version, rubric_of
from datasets.content import digest
from datasets.models import Response
from items.editing import lock
from items.models import Item
from scoring.models import Purpose, Result, Run
from scoring.setup import Setup

_COPIED = ("initial_answer", "explanation", "follow_ups", "text_key", "label", "origin")


def working_runs(item: Item) -> QuerySet[Run]:
    return item.runs.filter(purpose=Purpose.WORKING).select_related("job", "version")


def latest_result(item: Item) -> Run | None:
    return working_runs(item).exclude(readiness="").first()


@transaction.atomic
def start_run(item: Item, *choices: ModelChoice, afresh: bool = False, by: User | None) -> Run:
    """A second click gets the first click's run."""
    item = lock(item)
    setup, latest = Setup.current(item, choices), working_runs(item).first()
    unchanged = (item.revision, setup.key, item.workspace.targets)
    if latest and (latest.item_revision, latest.setup_key, latest.targets) == unchanged:
        is_whole = latest.is_done and not latest.job.units.filter(state=Unit.State.FAILED).exists()
        if latest.job.is_active or (is_whole and not afresh):
            return latest
    responses = item.responses.labelled()
    responses.filter(exposed=False).update(exposed=True)
    number = (latest.number or 0) + 1 if latest else 1
    return create_run(item, setup, freeze(responses), reuse=not afresh, number=number, by=by)


@transaction.atomic
def derive_run(
    parent: Run, purpose: str, setup: Setup, results: list[Result] | None = None, *, by: User | None
) -> Run:
    """Put a run's own responses to another test. A second click gets the first click's run."""
    lock(parent.item)
    same = parent.children.filter(purpose=purpose, setup_key=setup.key).select_related("job").first()
    if same and same.job.is_active:
        return same
    fields = {"item_revision": parent.item_revision, "target_values": parent.target_values}
    return create_run(
        parent.item,
        setup,
        copies_of(parent) if results is None else results,
        reuse=purpose == Purpose.TRIAL,
        purpose=purpose,
        parent=parent,
        by=by,
        **fields,
    )


@transaction.atomic
def create_run(
    item: Item, setup: Setup, results: list[Result], *, reuse: bool = False, by: User | None, **fields: Any
) -> Run:
    if not results:
        raise Refusal("Label some responses first.")
    for position, result in enumerate(results):
        result.position = position
    if setup.members and reuse:
        _reuse(results, earlier_results(item, setup))
    waiting = [result.position for result in results if result.complete is None]
    if setup.members:
        positions, calls = waiting, sum(setup.calls_for(len(waiting)))
    else:
        # The built-in scorer's fit needs every response at once, so its job is one unit.
        positions, calls = [0], 0
    frozen = {
        "job": create_job("scoring", item, positions, choices=setup.members, calls=calls, by=by),
        "version": setup.version,
        "item_revision": item.revision,
        "frozen_rubric": asdict(setup.rubric),
        "prompt": setup.prompt,
        "settings": setup.settings,
        "model_names": setup.model_names,
        "setup_key": setup.key,
        "data_key": data_key((result.text_key, result.label) for result in results),
        "target_values": item.workspace.targets,
        "reused": len(results) - len(waiting),
    }
    run = item.runs.create(**frozen | fields)
    for result in results:
        result.run_id = run.pk
    Result.objects.bulk_create(results, batch_size=1000)
    return run


def freeze(responses: QuerySet[Response]) -> list[Result]:
    """An unsaved copy of each response and its label. Of those that are the same, only the first counts."""
    results, seen = [], set()
    for row in responses.order_by("pk").values("pk", "fingerprint", "sealed", *_COPIED):
        sameness = (row.pop("fingerprint"), row["label"])
        results.append(Result(response_id=row.pop("pk"), is_repeat=sameness in seen, **row))
        seen.add(sameness)
    return results


def copies_of(run: Run, **only: Any) -> list[Result]:
    """Its responses and labels, without their verdicts, and less any that were erased."""
    kept = run.results.filter(**only).exclude(text_key="")
    return [Result(**row) for row in kept.values("response_id", "is_repeat", *_COPIED)]


def data_key(labelled_texts: Iterable[tuple[str, str]]) -> str:
    return digest(sorted(labelled_texts))


def earlier_results(item: Item, setup: Setup) -> QuerySet[Result]:
    """Verdicts that need not be paid for again. Checks on a scorer's steadiness never feed a run."""
    purposes = [Purpose.WORKING, Purpose.TRIAL, Purpose.RIVAL]
    runs = item.runs.filter(setup_key=setup.key, purpose__in=purposes).order_by()
    return Result.objects.filter(run__in=list(runs.values_list("pk", flat=True)), complete__isnull=False)


def what_changed_since(run: Run) -> str:
    """Empty while the run still describes its item."""
    item = run.item
    if run.item_revision == item.revision:
        return "" if run.targets.decide_like(item.workspace.targets) else "the targets have"
    if run.version != current_version(item):
        return "the criteria have"
    return "the responses have" if run.rubric == rubric_of(item, run.version) else "the item has"


@transaction.atomic
def renew_if_unchanged(item: Item) -> None:
    """Responses that were added and then sealed leave the working set just as the last run found it."""
    item, run = lock(item), working_runs(item).first()
    now = data_key(item.responses.labelled().values_list("text_key", "label"))
    if run and run.data_key == now:
        run.item = item
        if what_changed_since(run) == "the responses have":
            Run.objects.filter(pk=run.pk).update(item_revision=item.revision)


def _reuse(results: Iterable[Result], earlier: QuerySet[Result]) -> None:
    newest = dict(earlier.order_by("run_id", "-position").values_list("text_key", "pk"))
    outcomes = Result.objects.only("text_key", *Result.OUTCOME_FIELDS).in_bulk(newest.values())
    for result in results:
        if source := outcomes.get(newest.get(result.text_key)):
            for name in Result.OUTCOME_FIELDS:
                setattr(result, name, getattr(source, name))
