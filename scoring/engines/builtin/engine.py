"""The built-in scorer as an engine."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.conf import settings

from cdp.connections.choices import ModelChoice
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.encoder import Encode, encode
from scoring.engines.builtin import scorer
from scoring.engines.builtin.learning import Fit
from scoring.engines.local import LocalScorer
from scoring.engines.verdicts import Scored


class BuiltinScorer(LocalScorer):
    choice = ModelChoice()
    full_name = "the built-in scorer"
    short_name = "Built-in"

    learns_from_labels = True
    gives_criteria_alone = True
    has_chance = False

    @classmethod
    def prompt_and_settings(cls, rubric: Rubric) -> tuple[str, dict[str, Any]]:
        return "", {"version": scorer.VERSION, "embedding_model": settings.EMBEDDING_MODEL}

    def score_all(self, contents: Sequence[Content], labels: Sequence[str]) -> scorer.Scores:
        return scorer.score_all(self.setup.rubric, contents, labels, self._encode)

    def score_new(
        self, contents: Sequence[Content], fit: Fit | None, originals: Sequence[Content]
    ) -> list[Scored]:
        return scorer.score_new(self.setup.rubric, contents, fit, self._encode, originals)

    @property
    def _encode(self) -> Encode:
        return partial(encode, self.setup.settings["embedding_model"])
