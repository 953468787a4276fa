"""A run as a job."""

from collections.abc import Iterable
from functools import partial

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork, ModelWork, Work
from cdp.llm.types import Outcome, Request
from datasets.encoder import encode
from scoring.llm_scorer import read_reply, scoring_request
from scoring.models import Result, Run
from scoring.tally import Tally


def work_for(job: Job) -> Work:
    return ModelScoring(job) if job.connection else BuiltinScoring(job)


class Scoring(Work):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.run = Run.objects.select_related("version").get(job=job)

    def finish(self) -> None:
        tally = Tally(self.run)
        self.run.cells, self.run.readiness = tally.confusion, tally.readiness.state
        self.run.save(update_fields=["cells", "readiness"])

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
        self.asked: dict[int, Result] = {}

    def requests(self, positions: list[int]) -> dict[int, Request]:
        self.asked |= {result.position: result for result in self.run.results.filter(position__in=positions)}
        request = partial(
            scoring_request,
            model=self.job.model,
            prompt=self.run.prompt,
            criteria_count=len(self.run.version.criteria),
            settings=self.run.settings,
        )
        return {position: request(self.asked[position].content) for position in positions}

    def store(self, outcomes: dict[int, Outcome]) -> None:
        for position, outcome in outcomes.items():
            result = self.asked[position]
            result.raw_reply, result.error = outcome.raw, outcome.error
            if outcome.value is not None:
                verdicts, result.flag = read_reply(outcome.value, result.content)
                result.set_verdicts(verdicts)
        self.write(self.asked[position] for position in outcomes)


class BuiltinScoring(Scoring, LocalWork):
    def compute(self, positions: list[int]) -> dict[int, list[Result]]:
        from scoring.builtin.scorer import score_all

        results = list(self.run.results.all())
        scores = score_all(
            self.run.rubric,
            [result.content for result in results],
            [result.label for result in results],
            partial(encode, self.run.settings["embedding_model"]),
        )
        self.run.learned = scores.learned
        for result, score in zip(results, scores.responses, strict=True):
            result.set_verdicts(score.verdicts)
            result.by_criteria_alone = score.complete_by_criteria_alone
        return {0: results}

    def store(self, position: int, result: list[Result]) -> None:
        self.write(result)
        self.run.save(update_fields=["learned"])
