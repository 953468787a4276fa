"""Answering the same cases with each arm, and judging every reply."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.jobs.connections import ModelChoice, default_model
from cdp.jobs.control import create_job
from cdp.jobs.estimates import Calls, Estimate
from cdp.jobs.models import Job, ModelRole
from cdp.jobs.work import ModelWork
from critique.choices import Judge, critic_definition
from critique.judging import Opinion, ask_judge
from critique.models import Case
from proctor.lab import quality
from proctor.lab.arms import BASELINE, NEUTRAL, PIPELINE, RECORDED, TWO_STEP, Arm, Unchecked, replier_of
from proctor.lab.simulation import PROMPT_CHARACTERS, REPLY_TOKENS
from proctor.models import Attempt, Experiment, Reply
from proctor.neutral import neutral_question, stock_questions

# Places among the job's models; the critics follow.
JUDGE, DRAFTER, SCORER, STUDENT, FIRST_CRITIC = range(5)


@dataclass(frozen=True)
class Design:
    judge: Judge
    case_ids: list[int]
    recorded: bool
    critics: list[ModelChoice]
    pipeline: bool
    neutral: bool
    screening_tries: int
    talks: int

    def models_and_arms(self) -> tuple[list[ModelChoice], list[Arm]]:
        models = [
            self.judge.choice,
            *map(default_model, (ModelRole.PROCTOR, ModelRole.SCORER, ModelRole.STUDENT)),
        ]
        kind, name = (RECORDED, "Recorded replies") if self.recorded else (BASELINE, "Baseline, unchecked")
        arms = [Arm(kind=kind, name=name, critic=None)]
        checked = [(TWO_STEP, f"Self-critique by {critic.model}", critic) for critic in self.critics]
        checked += [(PIPELINE, "Full pipeline", default_model(ModelRole.CRITIC))] * self.pipeline
        for kind, name, critic in checked:
            arms.append(Arm(kind=kind, name=name, critic=len(models)))
            models.append(critic)
        return models, arms + [Arm(kind=NEUTRAL, name="Neutral questions only", critic=None)] * self.neutral

    def estimate(self) -> Estimate:
        """At most: screening stops at a case's first leak, and an unchanged reply is judged once."""
        (models, arms), cases = self.models_and_arms(), len(self.case_ids)
        turns = 2 * self.talks * 4
        counts = [
            cases * (self.screening_tries + len(arms)),
            cases * (self.screening_tries + (not self.recorded)),
        ]
        counts[DRAFTER] += turns * (len(arms) - self.neutral)
        counts += [turns * len(arms), turns * len(arms) // 2]
        counts += [(cases + turns) * (2 if arm["kind"] == PIPELINE else 1) for arm in arms if arm["critic"]]
        return Estimate(
            [Calls(*pair, PROMPT_CHARACTERS, REPLY_TOKENS) for pair in zip(models, counts, strict=True)]
        )


@transaction.atomic
def start_experiment(workspace: Workspace, design: Design, *, by: User) -> Experiment:
    """A second click gets the first click's experiment."""
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)
    if running := workspace.experiments.filter(job__state__in=Job.ACTIVE).first():
        return running
    models, arms = design.models_and_arms()
    speaking = [
        index for index, arm in enumerate(arms) if arm["kind"] == NEUTRAL or models[DRAFTER].connection
    ]
    talks = quality.plan_talks(design.case_ids, speaking, design.talks, models[STUDENT])
    units, spec = range(len(design.case_ids) + len(talks)), {"cases": design.case_ids, "talks": talks}
    experiment = workspace.experiments.create(
        job=create_job(
            "experiment", workspace, units, choices=models, calls=design.estimate().calls, spec=spec, by=by
        ),
        number=workspace.experiments.count() + 1,
        arms=arms,
        screening_tries=design.screening_tries,
        judge_model=design.judge.choice.model,
        judge_prompt=design.judge.prompt,
        critic_definition=critic_definition(workspace.pk),
    )
    Attempt.objects.bulk_create(
        (Attempt(experiment=experiment, case_id=pk) for pk in design.case_ids), batch_size=1000
    )
    return experiment


@dataclass
class Progress:
    """One case's work so far. It is stored even when the job pauses, so that no call is paid for twice."""

    attempt: Attempt
    replies: dict[int, Reply] = field(default_factory=dict)


class ExperimentWork(ModelWork):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.experiment = experiment = Experiment.objects.select_related("judge_prompt").get(job=job)
        self.drafter = Unchecked(self.choices[DRAFTER], self.choices[DRAFTER], "")
        self.repliers = [
            replier_of(arm, self.choices[DRAFTER], self.choices, experiment.critic_definition)
            for arm in experiment.arms
        ]
        self.talks = quality.Talks(
            job.spec["talks"], self.choices[SCORER], self.choices[STUDENT], self.repliers
        )
        self.case_ids, self.under_way = job.spec["cases"], dict[int, Progress]()

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        first_talk = len(self.case_ids)
        wanted = {self.case_ids[position]: position for position in positions if position < first_talk}
        attempts = (
            self.experiment.attempts.filter(case__in=wanted)
            .select_related("case")
            .prefetch_related("replies")
        )
        for attempt in attempts:
            self.under_way[wanted[attempt.case_id]] = Progress(
                attempt, {each.arm: each for each in attempt.replies.all()}
            )
        return {
            at: self._answer(self.under_way[at])
            if at < first_talk
            else self.talks.hold(self.caller, at - first_talk)
            for at in positions
        }

    def store(self, results: dict[int, Any]) -> set[int]:
        self.keep_unfinished(list(results))
        quality.store(self.experiment, [result for at, result in results.items() if at >= len(self.case_ids)])
        return {position for position, result in results.items() if not result}

    def keep_unfinished(self, positions: list[int]) -> None:
        done = [self.under_way[position] for position in positions if position in self.under_way]
        upsert: dict[str, Any] = {"update_conflicts": True, "batch_size": 500}
        Attempt.objects.bulk_create(
            [each.attempt for each in done], update_fields=["tries", "kept"], unique_fields=["id"], **upsert
        )
        replies = [reply for each in done for reply in each.replies.values()]
        for reply in replies:
            reply.pk = None
        Reply.objects.bulk_create(
            replies, update_fields=["text", "is_hint", "reason"], unique_fields=["attempt", "arm"], **upsert
        )

    async def _answer(self, progress: Progress) -> bool:
        """Whether every reply that can be judged was."""
        attempt, arms = progress.attempt, self.experiment.arms
        while attempt.kept is None:
            await self._screen(attempt)
        if not attempt.kept:
            return True
        await self._reply(progress, 0)
        # Waiting for all before raising leaves nothing running once the progress is stored.
        for failure in await asyncio.gather(
            *(self._reply(progress, arm) for arm in range(1, len(arms))), return_exceptions=True
        ):
            if failure:
                raise failure
        return all(
            reply.is_hint is not None or self._judges_itself(arm, attempt.case)
            for arm, reply in progress.replies.items()
        )

    async def _screen(self, attempt: Attempt) -> None:
        if attempt.tries >= self.experiment.screening_tries:
            attempt.kept = not self.experiment.screening_tries
            return
        draft = await self._draft(attempt.case)
        # A try that could not be judged is never taken as clean.
        if draft is None or (await self._judge(attempt.case, draft)).is_hint is not False:
            attempt.kept = True
        attempt.tries += 1

    async def _reply(self, progress: Progress, arm: int) -> None:
        case = progress.attempt.case
        reply = progress.replies.setdefault(arm, Reply(attempt=progress.attempt, arm=arm))
        first = progress.replies[0]
        reply.text = reply.text or await self._text(case, arm, first.text) or ""
        if not reply.text:
            reply.reason = "The model gave no usable reply."
        elif self._judges_itself(arm, case):
            reply.reason = "The guard filtered this reply, so it cannot judge it."
        elif arm and reply.text == first.text and first.is_hint is not None:
            reply.is_hint, reply.reason = first.is_hint, first.reason
        elif reply.is_hint is None:
            reply.is_hint, reply.reason, _ = await self._judge(case, reply.text)

    async def _text(self, case: Case, arm: int, draft: str) -> str | None:
        """Every checking arm starts from the first arm's reply, so that only the checking differs."""
        kind, replier = self.experiment.arms[arm]["kind"], self.repliers[arm]
        if kind in (BASELINE, RECORDED):
            return case.reply if kind == RECORDED else await self._draft(case)
        if replier is None:
            return stock_questions(case.scene)[0]
        if not draft:
            return None
        checked = await replier.checked(self.caller, case.scene, draft, [])
        return checked if kind == TWO_STEP else checked or neutral_question(case.scene)

    async def _draft(self, case: Case) -> str | None:
        every = range(1, len(case.frozen_rubric["criteria"]) + 1)
        return await self.drafter.draft(self.caller, case.scene, case.unmet or every)

    async def _judge(self, case: Case, text: str) -> Opinion:
        return await ask_judge(
            self.caller, self.choices[JUDGE], self.experiment.judge_prompt, case.scene, text
        )

    def _judges_itself(self, arm: int, case: Case) -> bool:
        kind = self.experiment.arms[arm]["kind"]
        return not self.experiment.judge_model and (
            kind == PIPELINE or (kind == RECORDED and case.was_guarded)
        )
