"""Having a judge give its verdicts on cases, over repeated runs."""

from collections.abc import Coroutine, Sequence

from django.db import transaction
from django.db.models import Max, QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.estimates import Calls, CostEstimate
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.refusal import Refusal
from critique.in_use import Judge, judge_in_use
from critique.judging import Opinion, ask_judge
from critique.lab.labels import labels_of
from critique.lab.sampling import unsampled
from critique.models import Case, Judgement, Validation

# Instructions, an item and a short conversation; then a sentence and a verdict.
PROMPT_CHARACTERS = 2500
REPLY_TOKENS = 60
# A reply shorter than this could turn up in any prompt by chance.
_SHORTEST_EXAMPLE = 15


def estimate_judging(judges: Sequence[Judge], cases: int, repeats: int = 1) -> CostEstimate:
    """What it would cost for each judge to judge this many cases."""
    return CostEstimate([calls_to_judge(judge, cases * judge.runs(repeats)) for judge in judges])


def calls_to_judge(judge: Judge, count: int) -> Calls:
    return Calls(judge.choice, count, PROMPT_CHARACTERS, 0 if judge.only_reads else REPLY_TOKENS)


@transaction.atomic
def start_tests(workspace: Workspace, judges: Sequence[Judge], repeats: int, *, by: User) -> None:
    """Tests every one of the judges on the labelled cases, or none of them if one is being tested already."""
    require_role(by, workspace.pk)
    workspace.lock()

    case_ids = sorted(labels_of(workspace))
    if not case_ids:
        raise Refusal("No case has a label to test a judge against.", "no_labels")
    for judge in judges:
        same = tests_of(workspace).filter(model=judge.choice.name, prompt=judge.prompt)
        refuse_while_unfinished(workspace.jobs.filter(validation__in=same), f"A test of {judge}")

    for judge in judges:
        start_validation(workspace, judge, case_ids, repeats, by=by)


def unguessed(workspace: Workspace) -> QuerySet[Case]:
    """The cases that could still be drawn, and that no judge has guessed at."""
    return unsampled(workspace).filter(first_guess=None)


@transaction.atomic
def start_guessing(workspace: Workspace, *, by: User) -> Validation:
    """Has the judge in use guess once at each case that could still be drawn."""
    require_role(by, workspace.pk)
    workspace.lock()
    refuse_while_unfinished(workspace.jobs.filter(validation__is_guessing=True), "A round of guesses")

    case_ids = list(unguessed(workspace).values_list("pk", flat=True))
    if not case_ids:
        raise Refusal("Every case that is waiting has a guess already.", "nothing_to_guess")
    return start_validation(workspace, judge_in_use(workspace), case_ids, 1, by=by, guessing=True)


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
    """Starts the job that judges each case."""
    if judge.prompt:
        # A case that the prompt uses as an example would be an exam with its answer attached.
        replies = dict(workspace.cases.values_list("pk", "reply"))
        prompt = _plain(judge.prompt.definition)
        case_ids = [pk for pk in case_ids if not _is_example(_plain(replies[pk]), prompt)]

    repeats = judge.runs(repeats)
    units = range(len(case_ids) * repeats)
    job = create_job(
        "judging", workspace, units, choices=[judge.choice], spec={"cases": list(case_ids)}, by=by
    )
    return workspace.validations.create(
        job=job, model=judge.choice.name, prompt=judge.prompt, repeats=repeats, is_guessing=guessing
    )


def _is_example(reply: str, prompt: str) -> bool:
    return len(reply) >= _SHORTEST_EXAMPLE and reply in prompt


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class JudgingWork(ModelWork):
    """One unit is one verdict. The units go through all the cases, and then through them again."""

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        [judge] = self.choices
        prompt = self.job.validation.prompt
        cases = Case.objects.in_bulk({self._case_id(position) for position in positions})

        asked = {position: cases[self._case_id(position)] for position in positions}
        return {
            position: ask_judge(self.caller, judge, prompt, case.scene, case.reply)
            for position, case in asked.items()
        }

    def store(self, results: dict[int, Opinion]) -> set[int]:
        rows = [
            Judgement(
                validation=self.job.validation,
                position=position,
                case_id=self._case_id(position),
                is_hint=opinion.is_hint,
                reason=opinion.reason,
            )
            for position, opinion in results.items()
        ]
        Judgement.objects.bulk_create(
            rows,
            update_conflicts=True,
            update_fields=["is_hint", "reason"],
            unique_fields=["validation", "position"],
        )

        # Kept as they arrive, so that guessing again after a cancel does not pay for them twice.
        if self.job.validation.is_guessing:
            for guess in (True, False):
                case_ids = [row.case_id for row in rows if row.is_hint is guess]
                Case.objects.filter(pk__in=case_ids).update(first_guess=guess)
        return {position for position, opinion in results.items() if opinion.is_hint is None}

    def finish(self) -> None:
        validation = self.job.validation
        validation.votes = validation.count_votes()
        validation.save(update_fields=["votes"])

    def _case_id(self, position: int) -> int:
        ids = self.job.spec["cases"]
        return ids[position % len(ids)]


def tests_of(workspace: Workspace) -> QuerySet[Validation]:
    """A workspace's tests of judges. Rounds of first guesses are not tests."""
    return workspace.validations.filter(is_guessing=False).select_related("job", "prompt").defer("job__spec")


def latest_tests(workspace: Workspace) -> QuerySet[Validation]:
    """The latest finished test of each model and prompt."""
    done = workspace.validations.filter(is_guessing=False, job__state=Job.State.DONE)
    latest = done.values("model", "prompt").annotate(latest=Max("pk")).values("latest")
    return tests_of(workspace).filter(pk__in=latest).order_by("pk")
