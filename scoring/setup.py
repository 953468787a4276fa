"""Everything that decides a verdict, apart from the response itself."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

from django.conf import settings

from cdp.jobs.connections import ModelChoice
from criteria.models import Version
from datasets.content import digest
from items.models import Item
from scoring import llm_scorer
from scoring.verdicts import Rubric


@dataclass(frozen=True)
class Setup:
    rubric: Rubric
    choice: ModelChoice

    @classmethod
    def of(cls, item: Item, version: Version, choice: ModelChoice) -> "Setup":
        criteria = tuple(version.criteria)
        return cls(
            Rubric(item.problem, item.answer, criteria, version.guidance, item.figure_description), choice
        )

    @cached_property
    def prompt(self) -> str:
        return llm_scorer.instructions(self.rubric) if self.choice.connection else ""

    @property
    def settings(self) -> dict[str, Any]:
        if self.choice.connection:
            return llm_scorer.SETTINGS
        from scoring.builtin.scorer import VERSION  # Language-model runs never load the built-in scorer.

        return {"version": VERSION, "embedding_model": settings.EMBEDDING_MODEL}

    @property
    def key(self) -> str:
        connection = self.choice.connection
        server = [connection.provider, connection.base_url] if connection else None
        return digest([astuple(self.rubric), server, self.choice.model, self.prompt, self.settings])
