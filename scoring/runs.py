"""Starting runs, and saying first what they would cost. Asking again for an unfinished run carries it on."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.choices import ModelChoice, require_language
from cdp.connections.estimates import Calls, CostEstimate
from cdp.jobs import control
from cdp.refusal import Refusal
from datasets.content import digest
from datasets.models import Response
from items.editing import lock, refuse_if_archived
from items.models import Item
from scoring.changes import changes_since
from scoring.engines.local import LocalScorer
from scoring.engines.local_model.engine import reading_seconds
from scoring.engines.scorers import Setup, choices_of, typical_length
from scoring.models import Purpose, Result, Run
from scoring.reasons import stop_explaining_disagreements
from scoring.reuse import first_of_each_text, reuse, runs_to_reuse, verdicts_in

# A short quote and a sentence.
VERDICT_TOKENS = 70
_COPIED = ("initial_answer", "explanation", "follow_ups", "text_key", "label", "origin")


def working_runs(item: Item) -> QuerySet[Run]:
    return item.runs.filter(purpose=Purpose.WORKING).select_related("job", "version")


def latest_in_view(runs: QuerySet[Run]) -> Run | None:
    """The latest of these, finished or not, passing over any that was dismissed without a result."""
    return runs.exclude(job__is_dismissed=True, readiness="").first()


def latest_result(item: Item) -> Run | None:
    """The latest working run that has finished."""
    return working_runs(item).exclude(readiness="").first()


@transaction.atomic
def start_run(item: Item, *choices: ModelChoice, afresh: bool = False, by: User | None) -> Run:
    """Tests the item as it stands. If nothing has changed since the latest run, that is the answer."""
    require_role(by, item.workspace_id)
    item = lock_for_scoring(item)
    setup = Setup.current(item, choices)
    latest = working_runs(item).first()

    if latest and _is_the_same_test(latest, setup):
        if not afresh or (latest.is_afresh and not latest.is_done):
            return carry_on(latest, by=by)
        if latest.job.is_active:
            raise Refusal(f"{latest} is still under way. Cancel it, or let it finish.", "under_way")

    stop_explaining_disagreements(item)
    responses = item.responses.labelled()
    responses.filter(exposed=False).update(exposed=True)
    number = (latest.number or 0) + 1 if latest else 1
    return create_run(item, setup, freeze(responses), afresh=afresh, number=number, by=by)


def rerun(run: Run, *, by: User) -> Run:
    """Tests the item as it stands, with the scorer that this run used."""
    require_role(by, run.item.workspace_id)
    return start_run(run.item, *choices_of(run), by=by)


def _is_the_same_test(run: Run, setup: Setup) -> bool:
    if run.setup_key != setup.key or not run.was_scored_by(setup.choices):
        return False
    return run.targets == run.item.workspace.targets and not changes_since(run)


@transaction.atomic
def derive_run(parent: Run, purpose: str, setup: Setup, results: list[Result], *, by: User | None) -> Run:
    """Puts a run's own responses to another test, unless that very test has been asked for already."""
    lock_for_scoring(parent.item)
    alike = parent.children.filter(purpose=purpose, setup_key=setup.key).select_related("job")
    same = next((run for run in alike if run.was_scored_by(setup.choices)), None)
    is_repeat = purpose == Purpose.REPEAT
    if same and not (is_repeat and same.is_done):
        return carry_on(same, by=by)

    return create_run(
        parent.item,
        setup,
        results,
        afresh=is_repeat,
        purpose=purpose,
        parent=parent,
        item_revision=parent.item_revision,
        target_values=parent.target_values,
        by=by,
    )


def lock_for_scoring(item: Item) -> Item:
    """Locks the item and returns it as it is now. Refuses if it is archived."""
    item = lock(item)
    refuse_if_archived(item)
    return item


def require_working(run: Run) -> None:
    """Refuses to check anything but a run on the working set."""
    if run.purpose != Purpose.WORKING:
        raise Refusal("Only a run on the working set can be checked in this way.", "not_working")


def require_latest(run: Run) -> None:
    """Refuses an action on a run that a newer one has replaced. Call it under the item's lock."""
    if latest_result(run.item) != run:
        raise Refusal("There is a newer run than the one you were looking at. Check it first.", "stale")


def carry_on(run: Run, *, by: User | None) -> Run:
    """Resumes whatever is stopped or failed in a run. One that is under way, or whole, is left alone."""
    control.resume(run.job, by=by)
    run.job.refresh_from_db()
    return run


@transaction.atomic
def create_run(
    item: Item, setup: Setup, results: list[Result], *, afresh: bool = False, by: User | None, **fields: Any
) -> Run:
    """Stores a run with these results, and a job for those that no earlier verdict can fill."""
    if not results:
        raise Refusal("Label some responses first.", "no_responses")

    for position, result in enumerate(results):
        result.position = position
    if not setup.engine.is_local and not afresh:
        reuse(results, verdicts_in(runs_to_reuse(item.workspace_id, setup.key)))

    waiting = [result for result in results if result.complete is None]
    to_ask = waiting if afresh else first_of_each_text(waiting)
    if issubclass(setup.engine, LocalScorer):
        # Its last unit also scores the whole set, so there is one even with nothing to read.
        to_ask = setup.engine(setup).unread(first_of_each_text(results)) or results[:1]
    positions = [result.position for result in to_ask]
    calls = sum(setup.calls_for(len(to_ask)))
    spec = {"afresh": afresh}
    job = control.create_job("scoring", item, positions, choices=setup.members, calls=calls, spec=spec, by=by)

    frozen = setup.as_stored() | {
        "job": job,
        "item_revision": item.revision,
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
    results = []
    seen = set()
    for row in responses.order_by("pk").values("pk", "fingerprint", "sealed", *_COPIED):
        sameness = (row.pop("fingerprint"), row["label"])
        results.append(Result(response_id=row.pop("pk"), is_repeat=sameness in seen, **row))
        seen.add(sameness)
    return results


def copies_of(run: Run, **only: Any) -> list[Result]:
    """Copies a run's responses and labels, without their verdicts, and less any that were erased."""
    kept = run.results.filter(**only).exclude(text_key="")
    return [Result(**row) for row in kept.values("response_id", "is_repeat", *_COPIED)]


def data_key(labelled_texts: Iterable[tuple[str, str]]) -> str:
    """Equal for the same text keys with the same labels, in any order."""
    return digest(sorted(labelled_texts))


def estimate_working_run(item: Item, choices: Sequence[ModelChoice], *, afresh: bool = False) -> CostEstimate:
    """What it would cost to score the item's labelled responses."""
    require_language(item.language, choices)
    if not choices[0].is_language_model:
        return CostEstimate([])
    return estimate_run(Setup.current(item, choices), item.responses.labelled(), afresh=afresh)


def estimate_run(setup: Setup, texts: QuerySet, *, afresh: bool = False, times: int = 1) -> CostEstimate:
    """What it would cost to score `texts`, which are responses or results, so many times."""
    if issubclass(setup.engine, LocalScorer):
        return setup.engine(setup).estimate(texts, afresh=afresh, times=times)

    count = texts.count()
    reused = 0
    if not afresh:
        bought = verdicts_in(runs_to_reuse(setup.version.item.workspace_id, setup.key))
        new = texts.exclude(text_key__in=bought.values("text_key"))
        reused = count - new.count()
        count = new.order_by().values("text_key").distinct().count()

    return CostEstimate(calls_to_score(setup, count * times, typical_length(texts)), reused)


def calls_to_score(setup: Setup, count: int, typical: int) -> list[Calls]:
    """What each of a set-up's models is asked, for so many responses of this typical length."""
    sent = len(setup.prompt) + typical
    local_seconds = reading_seconds(typical) * len(setup.rubric.criteria)
    reply_tokens = VERDICT_TOKENS * len(setup.rubric.criteria)

    shares = zip(setup.members, setup.calls_for(count), strict=True)
    return [Calls(member, calls, sent, reply_tokens, local_seconds) for member, calls in shares]
