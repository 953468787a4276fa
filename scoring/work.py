"""A run as a job."""

from collections.abc import Coroutine, Iterable
from functools import partial

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork, ModelWork, Work
from datasets.encoder import encode
from scoring.llm_scorer import Scored
from scoring.models import Purpose, Result, Run
from scoring.setup import Setup
from scoring.tally import Tally
from scoring.tips import find_quotations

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

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        self.asked |= {each.position: each for each in self.run.all_results.filter(position__in=positions)}
        return {position: self._score(self.asked[position]) for position in positions}

    async def _score(self, result: Result) -> Scored:
        if not result.text_key:
            return Scored(None, error=ERASED)
        return await self.scorer.score(self.caller, result.content)

    def store(self, results: dict[int, Scored]) -> set[int]:
        for position, scored in results.items():
            result = self.asked[position]
            result.flag, result.needed_third = scored.flag, scored.needed_third
            result.raw_reply, result.error = scored.raw_reply, scored.error
            if scored.verdicts is not None:
                result.set_verdicts(scored.verdicts)
        self.write(self.asked[position] for position in results)
        return {position for position, scored in results.items() if scored.verdicts is None}


class BuiltinScoring(Scoring, LocalWork):
    def compute(self, positions: list[int]) -> dict[int, list[Result]]:
        from scoring.builtin import scorer  # Language-model runs never load the built-in scorer.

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
