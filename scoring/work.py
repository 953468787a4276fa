"""A run as a job."""

from collections.abc import Coroutine, Iterable

from django.conf import settings
from django.db.models import F, Max

from cdp.jobs.models import Job, Unit
from cdp.jobs.work import LocalWork, ModelWork, Work
from scoring.engines.local import LocalScorer
from scoring.engines.scorers import Setup
from scoring.engines.verdicts import Scored
from scoring.models import ALTERED_PURPOSES, Purpose, Result, Run
from scoring.reasons import explain_disagreements
from scoring.results.tally import Tally
from scoring.results.tips import find_quotations
from scoring.reuse import (
    another_has_calls_in_flight,
    first_of_each_text,
    reuse,
    same_texts_in,
    verdicts_bought_meanwhile,
)

ERASED = "It was erased before it could be scored."
# Enough to fill the local model's passes, and few enough that progress shows every few seconds.
READ_AT_ONCE = 10


def work_for(job: Job) -> Work:
    return LocalScoring(job) if job.run.engine.is_local else ModelScoring(job)


class Scoring(Work):
    """What all runs do: write their results, and store the totals at the end."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.run = Run.objects.select_related("version", "job").get(job=job)

    def finish(self) -> None:
        Tally(self.run).store()
        self.run.quotations = find_quotations(self.run)
        self.run.save(update_fields=["quotations"])
        # A command's database is thrown away before any reason could follow.
        if self.job.uses_local_model and self.run.can_be_compared and not settings.THROWAWAY:
            explain_disagreements(self.run)

    def write(self, results: Iterable[Result]) -> None:
        # An upsert is many times quicker than bulk_update's CASE per row and field.
        Result.objects.bulk_create(
            results,
            batch_size=1000,
            update_conflicts=True,
            update_fields=Result.OUTCOME_FIELDS,
            unique_fields=["id"],
        )


class ModelScoring(Scoring, ModelWork):
    """A run by language models, with a unit for each text that has no verdict yet."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.scorer = self.run.engine(Setup.frozen_in(self.run))
        self.asked: dict[int, Result] = {}
        self.same_texts = {} if self.run.is_afresh else same_texts_in(self.run)
        self.is_held_up = False

    @property
    def wait_cause(self) -> str:
        if self.is_held_up:
            return "Waiting for another run's calls, so that no verdict is paid for twice."
        return super().wait_cause

    def may_claim(self) -> bool:
        """Lets one run of a set-up work at a time, so that each finds what the others have bought."""
        if self.run.is_afresh:
            return True
        self.job.workspace.lock()
        self.is_held_up = another_has_calls_in_flight(self.run)
        return not self.is_held_up

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        results = list(self.run.all_results.filter(position__in=positions))
        if not self.run.is_afresh:
            reuse(results, verdicts_bought_meanwhile(self.run, results))
        self.asked |= {result.position: result for result in results}
        return {result.position: self._score(result) for result in results}

    async def _score(self, result: Result) -> Scored | None:
        """Scores one result. Returns None if it has been given another run's verdict."""
        if not result.text_key:
            return Scored(None, error=ERASED)
        if result.complete is not None:
            return None
        return await self.scorer.score(self.caller, result.content)

    def store(self, results: dict[int, Scored | None]) -> set[int]:
        for position, scored in results.items():
            if scored:
                _keep(scored, self.asked[position])
        self.write(self.asked[position] for position in results)

        for position in results:
            self._share_with_same_texts(self.asked[position])
        if any(not self.asked[position].text_key for position in results):
            self._ask_about_texts_left_behind()

        if reused := list(results.values()).count(None):
            Run.objects.filter(pk=self.run.pk).update(reused=F("reused") + reused)
        return {position for position in results if self.asked[position].complete is None}

    def _share_with_same_texts(self, result: Result) -> None:
        if ids := self.same_texts.get(result.text_key):
            # One that has been erased meanwhile has lost its key, and must get no quotation.
            others = Result.with_sealed.filter(pk__in=ids, text_key=result.text_key, complete=None)
            others.update(**{name: getattr(result, name) for name in Result.OUTCOME_FIELDS})

    def _ask_about_texts_left_behind(self) -> None:
        """Gives a unit to each text that has none, because the row that stood for it was erased."""
        unscored = self.run.all_results.filter(complete=None).exclude(text_key="")
        with_a_unit = unscored.filter(position__in=self.job.units.values("position"))
        left_behind = unscored.exclude(text_key__in=with_a_unit.values("text_key")).order_by("position")
        units = [
            Unit(job=self.job, position=result.position) for result in first_of_each_text(list(left_behind))
        ]
        Unit.objects.bulk_create(units, ignore_conflicts=True)


def _keep(scored: Scored, result: Result) -> None:
    result.flag = scored.flag
    result.needed_third = scored.needed_third
    result.by_criteria_alone = scored.by_criteria_alone
    result.raw_reply = scored.raw_reply
    result.error = scored.error
    if scored.verdicts is not None:
        result.set_verdicts(scored.verdicts)


class LocalScoring(Scoring, LocalWork):
    """A run on this computer's processor. Each unit reads a text, and the last also scores the whole set."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        scorer = self.run.engine(Setup.frozen_in(self.run))
        assert isinstance(scorer, LocalScorer)
        self.scorer = scorer
        self.last = job.units.aggregate(last=Max("position"))["last"]

    @property
    def width(self) -> int:
        return READ_AT_ONCE

    def compute(self, positions: list[int]) -> dict[int, list[Result]]:
        results = self.run.all_results.filter(position__in=positions).exclude(text_key="")
        self.scorer.read_ahead([result.content for result in results])
        return {position: self._score_all() if position == self.last else [] for position in positions}

    def _score_all(self) -> list[Result]:
        run = self.run
        scorer = self.scorer
        results = list(run.all_results.exclude(text_key=""))
        contents = [result.content for result in results]

        if run.parent and run.purpose in (Purpose.SEALED, *ALTERED_PURPOSES):
            examples = list(run.parent.results.exclude(text_key="")) if scorer.learns_from_labels else []
            fit = scorer.learn([each.content for each in examples], [each.label for each in examples])
            # An altered response is scored as a student's would be, but by a fit that never saw its original.
            learnt_from = {each.response_id: each.content for each in examples}
            originals = [learnt_from.get(result.response_id, result.content) for result in results]
            scores = scorer.score_new(contents, fit, originals)
        else:
            fit, scores = scorer.score_all(contents, [result.label for result in results])

        run.learned = fit is not None
        for result, scored in zip(results, scores, strict=True):
            _keep(scored, result)
        return results

    def store(self, position: int, result: list[Result]) -> None:
        if position != self.last:
            return
        self.write(result)
        self.run.all_results.filter(text_key="", complete=None).update(error=ERASED)
        self.run.save(update_fields=["learned"])
