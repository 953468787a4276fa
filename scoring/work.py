"""A run as a job."""

from collections.abc import Coroutine, Iterable
from functools import partial
from itertools import groupby

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork, ModelWork, Work
from datasets.encoder import encode
from scoring.llm_scorer import Scored
from scoring.models import Purpose, Result, Run
from scoring.setup import Setup
from scoring.tally import Tally
from scoring.tips import find_quotations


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
        return {
            position: self.scorer.score(self.caller, self.asked[position].content) for position in positions
        }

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
        results = list(self.run.all_results)
        if self.run.purpose == Purpose.SEALED:
            assert self.run.parent
            self._score(results, learn_from=list(self.run.parent.results.all()))
        else:
            # Each variation is fitted apart, so that no fit sees another spelling of the response it scores.
            for _, alike in groupby(results, lambda result: result.variation):
                self._score(list(alike))
        return {0: results}

    def store(self, position: int, result: list[Result]) -> None:
        self.write(result)
        self.run.save(update_fields=["learned"])

    def _score(self, results: list[Result], learn_from: list[Result] | None = None) -> None:
        from scoring.builtin.scorer import score_all  # Language-model runs never load the built-in scorer.

        labels = [each.label if learn_from is None else "" for each in results]
        scores = score_all(
            self.run.rubric,
            [each.content for each in results + (learn_from or [])],
            labels + [each.label for each in learn_from or []],
            partial(encode, self.run.settings["embedding_model"]),
        )
        self.run.learned = scores.lesson is not None
        for result, score in zip(results, scores.responses, strict=False):
            result.set_verdicts(score.verdicts)
            result.by_criteria_alone = score.complete_by_criteria_alone
