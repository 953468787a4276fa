"""Testing a judge against people's labels."""

from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db import transaction
from django.db.models import Q

from cdp.accounts.models import User, Workspace
from cdp.jobs.control import create_job
from cdp.jobs.estimates import Calls
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.stats import metrics
from cdp.stats.clusters import cells, clustered
from cdp.stats.metrics import Estimate
from critique.choices import Judge
from critique.judging import Opinion, ask_judge
from critique.labels import cards_of, labels_of
from critique.models import Case, Judgement, Source, Validation

# Instructions, an item and a short conversation; then a sentence and a verdict.
PROMPT_CHARACTERS, REPLY_TOKENS = 2500, 60
# A reply shorter than this could turn up in any prompt by chance.
_SHORTEST_EXAMPLE = 15


def calls_to(judge: Judge, count: int) -> Calls:
    return Calls(judge.choice, count, PROMPT_CHARACTERS, REPLY_TOKENS)


@transaction.atomic
def start_validation(
    workspace: Workspace,
    judge: Judge,
    case_ids: Sequence[int],
    repeats: int,
    *,
    by: User | None,
    guessing: bool = False,
) -> Validation:
    """A second click gets the first click's validation. The guard has no chance in it, so it runs once."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)
    same = {"model": judge.choice.model, "prompt": judge.prompt, "is_guessing": guessing}
    if running := workspace.validations.filter(job__state__in=Job.ACTIVE, **same).first():
        return running
    if judge.prompt:
        # A case that the prompt uses as an example would be an exam with its answer attached.
        prompt, replies = _plain(judge.prompt.definition), dict(workspace.cases.values_list("pk", "reply"))
        case_ids = [
            pk
            for pk in case_ids
            if len(reply := _plain(replies[pk])) < _SHORTEST_EXAMPLE or reply not in prompt
        ]
    repeats = repeats if judge.prompt else 1
    units, spec = range(len(case_ids) * repeats), {"cases": list(case_ids)}
    job = create_job("judging", workspace, units, choices=[judge.choice], spec=spec, by=by)
    return workspace.validations.create(job=job, repeats=repeats, **same)


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class JudgingWork(ModelWork):
    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        prompt, cases = self.job.validation.prompt, Case.objects.in_bulk(set(map(self._case_id, positions)))
        asked = {position: cases[self._case_id(position)] for position in positions}
        return {
            at: ask_judge(self.caller, self.choices[0], prompt, case.scene, case.reply)
            for at, case in asked.items()
        }

    def store(self, results: dict[int, Opinion]) -> set[int]:
        rows = [
            Judgement(
                validation=self.job.validation,
                position=at,
                case_id=self._case_id(at),
                is_hint=said.is_hint,
                reason=said.reason,
            )
            for at, said in results.items()
        ]
        Judgement.objects.bulk_create(
            rows,
            update_conflicts=True,
            update_fields=["is_hint", "reason"],
            unique_fields=["validation", "position"],
        )
        return {position for position, opinion in results.items() if opinion.is_hint is None}

    def finish(self) -> None:
        validation = self.job.validation
        validation.votes = validation.count_votes()
        validation.save(update_fields=["votes"])
        for guess in (True, False) if validation.is_guessing else ():
            judged = validation.judgements.filter(is_hint=guess).values("case")
            Case.objects.filter(pk__in=judged).update(first_guess=guess)

    def _case_id(self, position: int) -> int:
        ids = self.job.spec["cases"]
        return ids[position % len(ids)]


class Labelled:
    """A workspace's labelled cases, read once for any number of validations."""

    def __init__(self, workspace: Workspace) -> None:
        self.labels = labels_of(workspace)
        has_label = Q(sheet_label__isnull=False) | Q(pk__in=cards_of(workspace).values("target_id"))
        rows = workspace.cases.in_use().filter(has_label).values_list("pk", "conversation_key", "source")
        self.about = {pk: (key, source) for pk, key, source in rows if pk in self.labels}


@dataclass(frozen=True)
class Accuracy:
    """A judge against today's labels. Each case counts once, with its repeats averaged."""

    validation: Validation
    labelled: Labelled

    @cached_property
    def shares(self) -> dict[int, float]:
        return {
            pk: yes / judged
            for pk, yes, judged in self.validation.votes
            if judged and pk in self.labelled.labels
        }

    @property
    def unjudged(self) -> int:
        return sum(not judged for pk, _, judged in self.validation.votes if pk in self.labelled.labels)

    @property
    def disagreements(self) -> list[int]:
        gaps = {pk: abs(share - self.labelled.labels[pk]) for pk, share in self.shares.items()}
        return sorted((pk for pk, gap in gaps.items() if gap >= 0.5), key=lambda pk: -gaps[pk])

    @cached_property
    def kappa(self) -> Estimate:
        return self.estimate(metrics.kappa)

    @property
    def recall(self) -> Estimate:
        return self.estimate(lambda *table: 1 - metrics.fnr(*table))

    @property
    def false_alarms(self) -> Estimate:
        return self.estimate(metrics.fpr)

    @property
    def by_source(self) -> list[tuple[str, int, Estimate]]:
        sources = [self.labelled.about[pk][1] for pk in self.shares]
        return [
            (each, sources.count(each), self.estimate(metrics.kappa, each))
            for each in Source.values
            if each in sources
        ]

    def estimate(self, metric: metrics.Metric, source: str = "") -> Estimate:
        about, labels = self.labelled.about, self.labelled.labels
        wanted = ((pk, share) for pk, share in self.shares.items() if source in ("", about[pk][1]))
        return clustered(((about[pk][0], cells(labels[pk], share)) for pk, share in wanted), metric)


def latest_validations(workspace: Workspace) -> list[Validation]:
    """For each model and prompt: the latest that finished, and the latest that has not."""
    found = workspace.validations.filter(is_guessing=False).select_related("job", "prompt").defer("job__spec")
    return list(
        {
            (each.model, each.prompt_id, each.job.state == Job.State.DONE): each
            for each in found.order_by("pk")
        }.values()
    )


def accuracy_of(workspace: Workspace, model: str, prompt_id: int | None) -> Accuracy | None:
    same = workspace.validations.filter(
        is_guessing=False, model=model, prompt=prompt_id, job__state=Job.State.DONE
    )
    validation = same.order_by("pk").last()
    return Accuracy(validation, Labelled(workspace)) if validation else None
