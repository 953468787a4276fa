"""A run as a job."""

from collections.abc import Coroutine, Iterable
from functools import partial

from django.db.models import F

from cdp.jobs.models import Job, Unit
from cdp.jobs.work import LocalWork, ModelWork, Work
from datasets.encoder import encode
from scoring.engines.llm_scorer import Scored
from scoring.engines.setup import Setup
from scoring.models import Purpose, Result, Run
from scoring.results.tally import Tally
from scoring.results.tips import find_quotations
from scoring.reuse import (
    another_has_calls_in_flight,
    first_of_each_text,
    reuse,
    twins_in,
    verdicts_bought_meanwhile,
)

ERASED = "It was erased before it could be scored."


def work_for(job: Job) -> Work:
    return ModelScoring(job) if job.model_names else BuiltinScoring(job)


class Scoring(Work):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.run = Run.objects.select_related("version", "job").get(job=job)

    def finish(self) -> None:
        Tally(self.run).store()
        self.run.quotations = find_quotations(self.run)
        self.run.save(update_fields=["quotations"])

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
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.scorer = Setup.frozen_in(self.run).scorer
        self.asked: dict[int, Result] = {}
        self.twins = {} if self.run.is_afresh else twins_in(self.run)
        self.is_held_up = False

    @property
    def wait_cause(self) -> str:
        if self.is_held_up:
            return "Waiting for another run's calls, so that no verdict is paid for twice."
        return super().wait_cause

    def may_claim(self) -> bool:
        """Runs with one set-up take turns, so that each finds all that the others have bought."""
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
        """None if it has been given another run's verdict."""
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
            self._share_with_twins(self.asked[position])
        if any(not self.asked[position].text_key for position in results):
            self._ask_about_twins_left_behind()
        if reused := list(results.values()).count(None):
            Run.objects.filter(pk=self.run.pk).update(reused=F("reused") + reused)
        return {position for position in results if self.asked[position].complete is None}

    def _share_with_twins(self, result: Result) -> None:
        if ids := self.twins.get(result.text_key):
            # One that has been erased meanwhile has lost its key, and must get no quotation.
            twins = Result.with_sealed.filter(pk__in=ids, text_key=result.text_key, complete=None)
            twins.update(**{name: getattr(result, name) for name in Result.OUTCOME_FIELDS})

    def _ask_about_twins_left_behind(self) -> None:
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
    result.raw_reply = scored.raw_reply
    result.error = scored.error
    if scored.verdicts is not None:
        result.set_verdicts(scored.verdicts)


class BuiltinScoring(Scoring, LocalWork):
    def compute(self, positions: list[int]) -> dict[int, list[Result]]:
        from scoring.engines.builtin import scorer  # Language-model runs never load the built-in scorer.

        run, embed = self.run, partial(encode, self.run.settings["embedding_model"])
        results = taught_by = list(run.all_results.exclude(text_key=""))
        if run.parent and run.purpose in (Purpose.SEALED, Purpose.ROBUSTNESS):
            taught_by = list(run.parent.results.exclude(text_key=""))
        lesson, scores = scorer.score_all(
            run.rubric, [each.content for each in taught_by], [each.label for each in taught_by], embed
        )
        if taught_by is not results:
            # An altered response is scored as a student's would be, but by a fit that never saw its original.
            originals = {each.response_id: each.content for each in taught_by}
            unseen = [originals.get(each.response_id, each.content) for each in results]
            scores = scorer.score_new(run.rubric, [each.content for each in results], lesson, embed, unseen)
        run.learned = lesson is not None
        for result, score in zip(results, scores, strict=True):
            result.set_verdicts(score.verdicts)
            result.by_criteria_alone = score.complete_by_criteria_alone
        return {0: results}

    def store(self, position: int, result: list[Result]) -> None:
        self.write(result)
        self.run.all_results.filter(text_key="", complete=None).update(error=ERASED)
        self.run.save(update_fields=["learned"])
