"""Scoring one new response exactly as a run would."""

import asyncio
import threading
from functools import lru_cache, partial
from typing import Protocol

from cdp.connections.calling import Caller
from cdp.jobs import processor
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.encoder import encode
from scoring.engines.llm_scorer import Scored
from scoring.engines.setup import Setup
from scoring.models import Run

# Without it, a class that arrives together would have the labels learnt once for each student.
_lock = threading.Lock()


class Scorer(Protocol):
    async def score(self, caller: Caller, content: Content) -> Scored: ...


class BuiltinScorer:
    """It begins to learn at once, in the background, and keeps no text after that."""

    def __init__(self, rubric: Rubric, embedding_model: str, labelled: list[tuple[Content, str]]) -> None:
        from scoring.engines.builtin.scorer import (
            score_all,  # Language-model runs never load the built-in scorer.
        )

        self._rubric, self._encode = rubric, partial(encode, embedding_model)
        contents, labels = [content for content, _ in labelled], [label for _, label in labelled]
        self._lesson = processor.submit(lambda: score_all(rubric, contents, labels, self._encode).lesson)

    @property
    def failed_to_learn(self) -> bool:
        return self._lesson.done() and self._lesson.exception() is not None

    async def score(self, caller: Caller, content: Content) -> Scored:
        # Shielded, because others need the lesson even if this turn runs out of time.
        await asyncio.shield(asyncio.wrap_future(self._lesson))
        return await asyncio.wrap_future(processor.submit(self._score, content))

    def _score(self, content: Content) -> Scored:
        from scoring.engines.builtin.scorer import score_new

        return Scored(score_new(self._rubric, [content], self._lesson.result(), self._encode)[0].verdicts)


def scorer_for(setup: Setup, tested_in: Run | None) -> Scorer:
    """The built-in scorer learns from the labels of the run that tested it, if there was one."""
    if setup.members:
        return setup.scorer
    # Erasing is all that can change a run's responses.
    edition = (tested_in.data_key, tested_in.results.filter(text_key="").count()) if tested_in else None
    key = setup.rubric, setup.settings["embedding_model"], tested_in, edition
    with _lock:
        if _builtin_scorer(*key).failed_to_learn:
            _builtin_scorer.cache_clear()
        return _builtin_scorer(*key)


@lru_cache(maxsize=32)
def _builtin_scorer(rubric: Rubric, embedding_model: str, run: Run | None, edition: object) -> BuiltinScorer:
    results = run.results.defer("verdicts", "raw_reply") if run else []
    labelled = [(result.content, result.label) for result in results if result.content.length]
    return BuiltinScorer(rubric, embedding_model, labelled)
