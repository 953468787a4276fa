"""Having a judge give its verdicts on cases, over repeated runs."""

from collections.abc import Coroutine, Sequence

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.jobs.control import create_job
from cdp.jobs.estimates import Calls
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from critique.choices import Judge
from critique.judging import Opinion, ask_judge
from critique.models import Case, Judgement, Validation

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
    workspace.lock()
    same = {"model": judge.choice.model, "prompt": judge.prompt, "is_guessing": guessing}
    if running := workspace.validations.filter(job__state__in=Job.ACTIVE, **same).first():
        return running
    if judge.prompt:
        # A case that the prompt uses as an example would be an exam with its answer attached.
        replies = dict(workspace.cases.values_list("pk", "reply"))
        prompt = _plain(judge.prompt.definition)
        case_ids = [pk for pk in case_ids if not _is_example(_plain(replies[pk]), prompt)]
    repeats = repeats if judge.prompt else 1
    units, spec = range(len(case_ids) * repeats), {"cases": list(case_ids)}
    job = create_job("judging", workspace, units, choices=[judge.choice], spec=spec, by=by)
    return workspace.validations.create(job=job, repeats=repeats, **same)


def _is_example(reply: str, prompt: str) -> bool:
    return len(reply) >= _SHORTEST_EXAMPLE and reply in prompt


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
        if validation.is_guessing:
            for guess in (True, False):
                judged = validation.judgements.filter(is_hint=guess).values("case")
                Case.objects.filter(pk__in=judged).update(first_guess=guess)

    def _case_id(self, position: int) -> int:
        ids = self.job.spec["cases"]
        return ids[position % len(ids)]


def latest_validations(workspace: Workspace) -> list[Validation]:
    """For each model and prompt: the latest that finished, and the latest that has not."""
    found = workspace.validations.filter(is_guessing=False).select_related("job", "prompt").defer("job__spec")
    latest = {}
    for validation in found.order_by("pk"):
        latest[validation.model, validation.prompt_id, validation.job.is_done] = validation
    return list(latest.values())
