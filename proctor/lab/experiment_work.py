"""An experiment as a job: answering the same cases with each arm, and judging every reply."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from critique.judging import Opinion, ask_judge
from critique.models import Case
from proctor.engine.questions import NoCritique, neutral_question, stock_questions
from proctor.lab import quality
from proctor.lab.arms import BASELINE, NEUTRAL, PIPELINE, RECORDED, TWO_STEP, Unchecked, replier_of
from proctor.lab.experiments import DRAFTER, JUDGE, SCORER, STUDENT
from proctor.models import Attempt, Experiment, Reply


@dataclass
class CaseProgress:
    """One case's work so far. It is stored even when the job pauses, so that no reply is paid for twice."""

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
        self.case_ids = job.spec["cases"]
        self.under_way: dict[int, CaseProgress] = {}

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        first_talk = len(self.case_ids)
        wanted = {self.case_ids[position]: position for position in positions if position < first_talk}
        attempts = (
            self.experiment.attempts.filter(case__in=wanted)
            .select_related("case")
            .prefetch_related("replies")
        )
        for attempt in attempts:
            self.under_way[wanted[attempt.case_id]] = CaseProgress(
                attempt, {each.arm: each for each in attempt.replies.all()}
            )
        tasks: dict[int, Coroutine] = {}
        for position in positions:
            if position < first_talk:
                tasks[position] = self._answer(self.under_way[position])
            else:
                tasks[position] = self.talks.hold(self.caller, position - first_talk)
        return tasks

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

    async def _answer(self, progress: CaseProgress) -> bool:
        """Whether every reply that can be judged was."""
        attempt, arms = progress.attempt, self.experiment.arms
        while attempt.kept is None:
            await self._screen(attempt)
        if not attempt.kept:
            return True
        await self._reply(progress, 0)
        # Waiting for all before raising leaves nothing running once the progress is stored.
        others = [self._reply(progress, arm) for arm in range(1, len(arms))]
        for failure in await asyncio.gather(*others, return_exceptions=True):
            if failure:
                raise failure
        return all(
            reply.is_hint is not None or self._judges_itself(reply, attempt.case)
            for reply in progress.replies.values()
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

    async def _reply(self, progress: CaseProgress, arm: int) -> None:
        case = progress.attempt.case
        reply = progress.replies.setdefault(arm, Reply(attempt=progress.attempt, arm=arm))
        first = progress.replies[0]
        reply.text = reply.text or await self._text(case, arm, first.text) or ""
        if not reply.text:
            reply.reason = "The model gave no usable reply."
        elif self._judges_itself(reply, case):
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
            # Students get the first that the guard passes, which the guard itself could then not judge.
            return (
                neutral_question(case.scene)
                if self.experiment.judge_model
                else stock_questions(case.scene)[0]
            )
        if not draft:
            return None
        try:
            checked = await replier.checked(self.caller, case.scene, draft, [])
        except NoCritique:
            # A student would get a neutral question, but counting that would credit a broken critic.
            return None
        return checked if kind == TWO_STEP else checked or neutral_question(case.scene)

    async def _draft(self, case: Case) -> str | None:
        every = range(1, len(case.frozen_rubric["criteria"]) + 1)
        return await self.drafter.draft(self.caller, case.scene, case.unmet or every)

    async def _judge(self, case: Case, text: str) -> Opinion:
        return await ask_judge(
            self.caller, self.choices[JUDGE], self.experiment.judge_prompt, case.scene, text
        )

    def _judges_itself(self, reply: Reply, case: Case) -> bool:
        arms = self.experiment.arms
        was_sent = case.was_guarded and arms[0]["kind"] == RECORDED and reply.text == case.reply
        kind = arms[reply.arm]["kind"]
        return not self.experiment.judge_model and (kind == PIPELINE or (was_sent and kind != NEUTRAL))
