"""Drafting responses, as a job."""

from django.conf import settings

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork, ModelWork, Work
from cdp.llm.types import Outcome, Request
from datasets.content import LABELS, Content
from datasets.drafting.briefs import Brief, Subject
from datasets.drafting.local import BATCH, draft_locally
from datasets.drafting.requests import draft_request, read_draft
from datasets.models import Origin
from datasets.responses import add_responses
from items.models import Item


def work_for(job: Job) -> Work:
    return ModelDrafting(job) if job.connection else LocalDrafting(job)


class Drafting(Work):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.item = item = Item.objects.get(jobs=job)
        self.briefs: list[Brief] = job.spec["briefs"]
        version = item.versions.filter(pk=job.spec["version"]).first()
        criteria, guidance = (tuple(version.criteria), version.guidance) if version else ((), "")
        self.subject = Subject(item.problem, item.answer, item.figure_description, criteria, guidance)

    def examples(self, positions: list[int]) -> dict[int, Content]:
        """Read as late as possible, so that one removed or sealed since the start is not shown."""
        ids = {pk for position in positions for pk in self.briefs[position]["examples"]}
        return {response.pk: response.content for response in self.item.responses.kept().filter(pk__in=ids)}

    def keep(self, drafts: dict[int, Content | None], model: str) -> None:
        for label in LABELS:
            meant = [
                draft
                for position, draft in drafts.items()
                if draft and self.briefs[position]["label"] == label
            ]
            if meant:
                unlabelled = [(draft, "") for draft in meant]
                add_responses(
                    self.item,
                    unlabelled,
                    origin=Origin.GENERATED,
                    by=None,
                    drafted_by=model,
                    intended_label=label,
                )


class ModelDrafting(Drafting, ModelWork):
    def requests(self, positions: list[int]) -> dict[int, Request]:
        examples = self.examples(positions)
        return {
            position: draft_request(
                self.subject,
                self.briefs[position],
                [examples[pk] for pk in self.briefs[position]["examples"] if pk in examples],
                model=self.job.model,
                show_criteria=self.job.spec["show_criteria"],
            )
            for position in positions
        }

    def store(self, outcomes: dict[int, Outcome]) -> None:
        drafts = {position: read_draft(each.value) for position, each in outcomes.items() if each.value}
        self.keep(drafts, self.job.model)


class LocalDrafting(Drafting, LocalWork):
    @property
    def width(self) -> int:
        return BATCH

    def compute(self, positions: list[int]) -> dict[int, Content | None]:
        examples, briefs = self.examples(positions), [self.briefs[position].copy() for position in positions]
        for brief in briefs:
            brief["examples"] = [pk for pk in brief["examples"] if pk in examples]
            # The cap grows with each resume, so that trying a failed draft again does not repeat it.
            brief["seed"] += self.job.call_cap
        drafts = draft_locally(settings.DRAFTING_MODEL, self.subject, briefs, examples)
        return dict(zip(positions, drafts, strict=True))

    def store(self, position: int, result: Content) -> None:
        self.keep({position: result}, settings.DRAFTING_MODEL.rstrip("/").rpartition("/")[2])
