"""Drafting responses, as a job."""

from collections.abc import Coroutine

from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.refusal import Refusal
from criteria.versions import rubric_of
from datasets.content import LABELS, Content
from datasets.drafting.briefs import Brief
from datasets.drafting.local import LocalDrafter
from datasets.drafting.requests import draft_request, read_draft
from datasets.models import Origin
from datasets.responses import add_responses
from items.models import Item

RETIRED = (
    "These drafts were to come from a very small model that CDP no longer uses. "
    "Dismiss this, and generate the rest with the local model or a connected one."
)


class Drafting(ModelWork):
    def __init__(self, job: Job) -> None:
        if not job.model_names:
            raise Refusal(RETIRED, "model_gone")
        super().__init__(job)
        [self.writer] = self.choices
        self.item = item = Item.objects.get(jobs=job)
        self.briefs: list[Brief] = job.spec["briefs"]
        self.show_criteria: bool = job.spec["show_criteria"]
        version = item.versions.filter(pk=job.spec["version"]).first()
        self.rubric = rubric_of(item, version)
        self.local_drafter = LocalDrafter(self.caller, self.rubric, show_criteria=self.show_criteria)

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        examples = self._examples(positions)
        return {position: self._draft(self.briefs[position], examples) for position in positions}

    def _examples(self, positions: list[int]) -> dict[int, Content]:
        """Reads the briefs' examples, as late as possible, to leave out any since removed or sealed."""
        ids = {pk for position in positions for pk in self.briefs[position]["examples"]}
        return {response.pk: response.content for response in self.item.responses.kept().filter(pk__in=ids)}

    async def _draft(self, brief: Brief, examples: dict[int, Content]) -> Content | None:
        shown = [examples[pk] for pk in brief["examples"] if pk in examples]
        if self.writer.is_local_model:
            return await self.local_drafter.draft(brief, shown)

        request = draft_request(
            self.rubric, brief, shown, model=self.writer.model, show_criteria=self.show_criteria
        )
        reply = (await self.caller.ask(self.writer, request)).value
        return read_draft(reply) if reply else None

    def store(self, results: dict[int, Content | None]) -> set[int]:
        for label in LABELS:
            unlabelled = [
                (draft, "")
                for position, draft in results.items()
                if draft and self.briefs[position]["label"] == label
            ]
            if unlabelled:
                add_responses(
                    self.item,
                    unlabelled,
                    origin=Origin.GENERATED,
                    by=None,
                    asked_by=self.job.created_by,
                    drafted_by=self.writer.name,
                    intended_label=label,
                )
        return {position for position, draft in results.items() if draft is None}
