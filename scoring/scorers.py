"""Scoring one new response exactly as a run would."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from cdp.jobs.calling import Caller
from datasets.content import Content
from datasets.encoder import encode
from scoring.llm_scorer import Scored
from scoring.models import Run
from scoring.setup import Setup
from scoring.verdicts import Rubric

_lane = ThreadPoolExecutor(1, "cdp-builtin")


class Scorer(Protocol):
    async def score(self, caller: Caller, content: Content) -> Scored: ...


@dataclass(frozen=True)
class BuiltinScorer:
    rubric: Rubric
    embedding_model: str
    labelled: list[tuple[Content, str]]

    async def score(self, caller: Caller, content: Content) -> Scored:
        return await asyncio.get_running_loop().run_in_executor(_lane, self._score, content)

    def _score(self, content: Content) -> Scored:
        from scoring.builtin.scorer import score_all  # Language-model runs never load the built-in scorer.

        contents, labels = zip((content, ""), *self.labelled, strict=True)
        scores = score_all(self.rubric, contents, labels, partial(encode, self.embedding_model))
        return Scored(scores.responses[0].verdicts)


def scorer_for(setup: Setup, tested_in: Run | None) -> Scorer:
    """The built-in scorer learns from the labels of the run that tested it, if there was one."""
    if setup.members:
        return setup.scorer
    results = tested_in.results.defer("verdicts") if tested_in else []
    labelled = [(result.content, result.label) for result in results if result.content.length]
    return BuiltinScorer(setup.rubric, setup.settings["embedding_model"], labelled)
