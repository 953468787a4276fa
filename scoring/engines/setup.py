"""Everything that decides a verdict, apart from the response itself."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from django.conf import settings

from cdp.connections.choices import ModelChoice, from_pins
from cdp.refusal import Refusal
from criteria.models import Version
from criteria.rubric import Rubric
from criteria.versions import current_version, rubric_of
from datasets.content import digest
from items.models import Item
from scoring.engines import llm_scorer
from scoring.models import Run

# A panel's third model is asked only where the first two differ.
SHARE_FOR_THIRD = 0.15
# Stored keys hash these fields of a rubric, in this order.
_KEYED_FIELDS = ("problem", "answer", "criteria", "guidance", "figure_description")


@dataclass(frozen=True)
class Setup:
    version: Version
    rubric: Rubric
    # No language model, one, or a panel of three.
    members: tuple[ModelChoice, ...]
    prompt: str
    settings: dict[str, Any]
    # A run's checks and looks keep its key, whatever has since become of its connection's address.
    frozen_key: str = ""

    @classmethod
    def of(cls, version: Version, rubric: Rubric, choices: Sequence[ModelChoice]) -> "Setup":
        if members := tuple(choice for choice in choices if choice.connection):
            return cls(version, rubric, members, llm_scorer.instructions(rubric), llm_scorer.SETTINGS)
        from scoring.engines.builtin.scorer import (
            VERSION,  # Language-model runs never load the built-in scorer.
        )

        return cls(version, rubric, (), "", {"version": VERSION, "embedding_model": settings.EMBEDDING_MODEL})

    @classmethod
    def current(cls, item: Item, choices: Sequence[ModelChoice]) -> "Setup":
        version = current_version(item)
        if version is None:
            raise Refusal("Write the criteria first.")
        return cls.of(version, rubric_of(item, version), choices)

    @classmethod
    def frozen_in(cls, run: Run) -> "Setup":
        return cls(run.version, run.rubric, tuple(models_of(run)), run.prompt, run.settings, run.setup_key)

    @property
    def key(self) -> str:
        if self.frozen_key:
            return self.frozen_key
        models = [
            [each.connection.provider, each.connection.addresses[0], each.model]
            for each in self.members
            if each.connection
        ]
        wording = [getattr(self.rubric, name) for name in _KEYED_FIELDS]
        parts = [wording, models, self.prompt, sorted(self.settings.items())]
        return digest([*parts, *_later_fields(self.rubric)])

    @property
    def model_names(self) -> list[str]:
        return [member.model for member in self.members]

    def calls_for(self, responses: int) -> list[int]:
        """How many each member can expect."""
        return [round(responses * share) for share in (1, 1, SHARE_FOR_THIRD)[: len(self.members)]]

    @property
    def scorer(self) -> llm_scorer.ModelScorer:
        return llm_scorer.ModelScorer(self.members, self.prompt, len(self.rubric.criteria), self.settings)


def _later_fields(rubric: Rubric) -> list[tuple[str, Any]]:
    """Any other field of a rubric, by name. One left at its default is left out, so stored keys hold."""
    return sorted(
        (field.name, getattr(rubric, field.name))
        for field in fields(rubric)
        if field.name not in _KEYED_FIELDS and getattr(rubric, field.name) != field.default
    )


def models_of(run: Run) -> list[ModelChoice]:
    """Raises Refusal if it can no longer be reached."""
    if run.model_names and not run.job.pins:
        raise Refusal("That run was imported. Test the criteria again first.")
    return from_pins(run.job.pins)
