"""Drafting responses, as a job."""

from collections.abc import Coroutine

from django.conf import settings

from cdp.jobs.models import Job
from cdp.jobs.work import LocalWork, ModelWork, Work
from criteria.versions import rubric_of
from datasets.content import LABELS, Content
from datasets.drafting.briefs import Brief
from datasets.drafting.local import BATCH, draft_locally
from datasets.drafting.requests import draft_request, read_draft
from datasets.models import Origin
from datasets.responses import add_responses
from items.models import Item


def work_for(job: Job) -> Work:
    return ModelDrafting(job) if job.model_names else LocalDrafting(job)


class Drafting(Work):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.item = item = Item.objects.get(jobs=job)
        self.briefs: list[Brief] = job.spec["briefs"]
        version = item.versions.filter(pk=job.spec["version"]).first()
        self.rubric = rubric_of(item, version)

    def examples(self, positions: list[int]) -> dict[int, Content]:
        """Reads the briefs' examples, as late as possible, to leave out any since removed or sealed."""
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
    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        examples = self.examples(positions)
        return {position: self._draft(self.briefs[position], examples) for position in positions}

    async def _draft(self, brief: Brief, examples: dict[int, Content]) -> Content | None:
        writer = self.choices[0]
        shown = [examples[pk] for pk in brief["examples"] if pk in examples]
        request = draft_request(
            self.rubric, brief, shown, model=writer.model, show_criteria=self.job.spec["show_criteria"]
        )
        reply = (await self.caller.ask(writer, request)).value
        return read_draft(reply) if reply else None

    def store(self, results: dict[int, Content | None]) -> set[int]:
        self.keep(results, self.choices[0].model)
        return {position for position, draft in results.items() if draft is None}


class LocalDrafting(Drafting, LocalWork):
    @property
    def width(self) -> int:
        return BATCH

    def compute(self, positions: list[int]) -> dict[int, Content | None]:
        examples = self.examples(positions)
        briefs = [self.briefs[position].copy() for position in positions]
        for brief in briefs:
            brief["examples"] = [pk for pk in brief["examples"] if pk in examples]
            # The cap grows with each resume, so that trying a failed draft again does not repeat it.
            brief["seed"] += self.job.call_cap
        drafts = draft_locally(settings.DRAFTING_MODEL, self.rubric, briefs, examples)
        return dict(zip(positions, drafts, strict=True))

    def store(self, position: int, result: Content) -> None:
        self.keep({position: result}, settings.DRAFTING_MODEL.rstrip("/").rpartition("/")[2])
