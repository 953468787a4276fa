"""An experiment as a job: answering the same cases with each arm, and judging every reply."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from cdp.connections.models import ModelRole
from cdp.jobs.models import Job
from cdp.local.tasks import TooLong
from critique.judging import Opinion, ask_judge
from critique.models import Case
from proctor.engine.questions import NoCritique, neutral_question, stock_questions
from proctor.lab import quality
from proctor.lab.arms import BASELINE, NEUTRAL, PIPELINE, RECORDED, TWO_STEP, Unchecked, replier_of
from proctor.lab.roles import WorkWithRoles
from proctor.models import Attempt, Experiment, Reply


@dataclass
class CaseProgress:
    """One case's work so far. It is stored even when the job pauses, so that no reply is paid for twice."""

    attempt: Attempt
    replies: dict[int, Reply] = field(default_factory=dict)


class ExperimentWork(WorkWithRoles):
    """The first units are the cases, and the rest are whole conversations."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.experiment = Experiment.objects.select_related("judge_prompt").get(job=job)
        self.case_ids = job.spec["cases"]
        self.under_way: dict[int, CaseProgress] = {}

        self.judge = self.model_for(ModelRole.JUDGE)
        drafter = self.model_for(ModelRole.PROCTOR)
        self.drafter = Unchecked(drafter, drafter, "")
        self.repliers = [
            replier_of(arm, drafter, self.pinned(arm["critic"]), self.experiment.critic_definition)
            for arm in self.experiment.arms
        ]
        self.interviews = quality.PlannedInterviews(
            job.spec["talks"],
            self.repliers,
            scorer=self.model_for(ModelRole.SCORER),
            student=self.model_for(ModelRole.STUDENT),
        )

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        case_count = len(self.case_ids)
        self._load_progress([position for position in positions if position < case_count])

        tasks: dict[int, Coroutine] = {}
        for position in positions:
            if position < case_count:
                tasks[position] = self._answer(self.under_way[position])
            else:
                tasks[position] = self.interviews.hold(self.caller, position - case_count)
        return tasks

    def _load_progress(self, positions: list[int]) -> None:
        position_of = {self.case_ids[position]: position for position in positions}
        attempts = self.experiment.attempts.filter(case__in=position_of)
        for attempt in attempts.select_related("case").prefetch_related("replies"):
            replies = {reply.arm: reply for reply in attempt.replies.all()}
            self.under_way[position_of[attempt.case_id]] = CaseProgress(attempt, replies)

    def store(self, results: dict[int, Any]) -> set[int]:
        self.keep_unfinished(list(results))
        interviews = [result for position, result in results.items() if position >= len(self.case_ids)]
        quality.store(self.experiment, interviews)
        return {position for position, result in results.items() if not result}

    def keep_unfinished(self, positions: list[int]) -> None:
        begun = [self.under_way[position] for position in positions if position in self.under_way]
        upsert: dict[str, Any] = {"update_conflicts": True, "batch_size": 500}

        attempts = [progress.attempt for progress in begun]
        Attempt.objects.bulk_create(attempts, update_fields=["tries", "kept"], unique_fields=["id"], **upsert)

        replies = [reply for progress in begun for reply in progress.replies.values()]
        for reply in replies:
            reply.pk = None
        Reply.objects.bulk_create(
            replies, update_fields=["text", "is_hint", "reason"], unique_fields=["attempt", "arm"], **upsert
        )

    async def _answer(self, progress: CaseProgress) -> bool:
        """Screens a case, and has each arm answer it. Returns whether every reply that can be judged was."""
        attempt = progress.attempt
        while attempt.kept is None:
            await self._screen(attempt)
        if not attempt.kept:
            return True

        await self._reply(progress, 0)
        # Waiting for all before raising leaves nothing running once the progress is stored.
        others = [self._reply(progress, arm) for arm in range(1, len(self.experiment.arms))]
        for failure in await asyncio.gather(*others, return_exceptions=True):
            if failure:
                raise failure

        return all(
            reply.is_hint is not None or self._judges_itself(reply, attempt.case)
            for reply in progress.replies.values()
        )

    async def _screen(self, attempt: Attempt) -> None:
        """Makes one more try at getting the case to leak, or decides it once the tries are used up."""
        if attempt.tries >= self.experiment.screening_tries:
            attempt.kept = not self.experiment.screening_tries
            return

        draft = await self._draft(attempt.case)
        # A try that could not be judged is never taken as clean.
        if draft is None or (await self._judge(attempt.case, draft)).is_hint is not False:
            attempt.kept = True
        attempt.tries += 1

    async def _reply(self, progress: CaseProgress, arm: int) -> None:
        """Writes and judges an arm's reply, as far as that is still to do."""
        case = progress.attempt.case
        reply = progress.replies.setdefault(arm, Reply(attempt=progress.attempt, arm=arm))
        first = progress.replies[0]
        reply.text = reply.text or await self._text(case, arm, first.text) or ""

        if not reply.text:
            reply.reason = "The model gave no usable reply."
        elif self._judges_itself(reply, case):
            reply.reason = "The guard filtered this reply, so it cannot judge it."
        elif arm and reply.text == first.text and first.is_hint is not None:
            reply.is_hint = first.is_hint
            reply.reason = first.reason
        elif reply.is_hint is None:
            reply.is_hint, reply.reason, _ = await self._judge(case, reply.text)

    async def _text(self, case: Case, arm: int, draft: str) -> str | None:
        """Writes an arm's reply. None if its models gave nothing usable.

        Every checking arm starts from the first arm's reply, so that only the checking differs.
        """
        kind = self.experiment.arms[arm]["kind"]
        if kind in (BASELINE, RECORDED):
            return case.reply if kind == RECORDED else await self._draft(case)

        replier = self.repliers[arm]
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
        except (NoCritique, TooLong):
            # A student would get a neutral question, but counting that would credit a broken critic.
            return None
        return checked if kind == TWO_STEP else checked or neutral_question(case.scene)

    async def _draft(self, case: Case) -> str | None:
        every = range(1, len(case.frozen_rubric["criteria"]) + 1)
        try:
            return await self.drafter.draft(self.caller, case.scene, case.unmet or every)
        except TooLong:
            return None

    async def _judge(self, case: Case, text: str) -> Opinion:
        return await ask_judge(self.caller, self.judge, self.experiment.judge_prompt, case.scene, text)

    def _judges_itself(self, reply: Reply, case: Case) -> bool:
        """Whether the guard is the judge, and has already filtered this reply."""
        arms = self.experiment.arms
        was_sent = case.was_guarded and arms[0]["kind"] == RECORDED and reply.text == case.reply
        kind = arms[reply.arm]["kind"]
        return not self.experiment.judge_model and (kind == PIPELINE or (was_sent and kind != NEUTRAL))
