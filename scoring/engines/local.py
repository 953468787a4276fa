"""What all scorers that work on this computer's processor share."""

import asyncio
import threading
from abc import abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, ClassVar

from django.db.models import QuerySet

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice, available_models
from cdp.connections.estimates import CostEstimate
from cdp.local import processor
from datasets.content import Content, digest
from scoring.engines.scorers import Scorer, Setup, all_engines
from scoring.engines.verdicts import Scored
from scoring.models import Result, Run

# Without it, a class that arrives together would have the labels learnt once for each student.
_lock = threading.Lock()
# The scorers that have learnt, or are learning. The last is the most recently used.
_kept: dict[tuple, "LocalScorer"] = {}


class LocalScorer(Scorer):
    """Scores a whole set at once, and new responses by the fit that the set's labels gave.

    An engine gives `prompt_and_settings`, `score_all` and `score_new`. Long steps call `processor.give_way`.
    One that is slow also gives `estimate`, `unread` and `read_ahead`: its runs then go in steps.
    """

    is_local = True
    # Its entry in a list of scorers. The entry's key is also its name on the command line.
    choice: ClassVar[ModelChoice]
    full_name: ClassVar[str]
    short_name: ClassVar[str]

    # How many of its fits stay in memory, for students.
    most_kept: ClassVar[int] = 32

    _fit: Future

    @abstractmethod
    def score_all(self, contents: Sequence[Content], labels: Sequence[str]) -> tuple[Any, list[Scored]]:
        """Returns a fit, or None if nothing was learnt, and each response's verdicts.

        No response may be scored with the help of its own label or a duplicate's. A fit holds no text.
        """

    @abstractmethod
    def score_new(self, contents: Sequence[Content], fit: Any, originals: Sequence[Content]) -> list[Scored]:
        """Scores each response by an earlier fit, less what that learnt from copies of its original."""

    def learn(self, contents: Sequence[Content], labels: Sequence[str]) -> Any:
        """The fit that `score_all` would give."""
        return self.score_all(contents, labels)[0]

    def estimate(self, texts: QuerySet, *, afresh: bool, times: int) -> CostEstimate:
        """What it would take to score these responses or results, or with `afresh` as many new ones."""
        return CostEstimate([])

    def unread(self, results: Sequence[Result]) -> list[Result]:
        """Those that `read_ahead` has work to do on."""
        return []

    def read_ahead(self, contents: Sequence[Content]) -> None:
        """Does and stores the slow part of scoring these, which needs no label."""

    @classmethod
    def is_chosen_by(cls, choice: ModelChoice) -> bool:
        return choice == cls.choice

    @classmethod
    def choices_for(cls, members: Sequence[ModelChoice]) -> list[ModelChoice]:
        return [cls.choice]

    @classmethod
    def name_in_sentence(cls, model_names: Sequence[str]) -> str:
        return cls.full_name

    @classmethod
    def name_in_table(cls, model_names: Sequence[str]) -> str:
        return cls.short_name

    @classmethod
    def for_new_responses(cls, setup: Setup, tested_in: Run | None) -> Scorer:
        """Shares one scorer, and so one fit, among all who ask for the same."""
        teacher = tested_in if cls.learns_from_labels else None
        # Erasing is all that can change a run's responses.
        labels = teacher and (teacher.pk, teacher.data_key, teacher.results.filter(text_key="").count())
        key = (cls, setup.rubric, digest([setup.prompt, setup.settings, setup.model_names]), labels)

        with _lock:
            scorer = _kept.pop(key, None)
            if scorer is None or scorer._failed_to_learn:
                scorer = cls(setup)
                scorer._begin_learning(teacher)
            _kept[key] = scorer
            for oldest in [each for each in _kept if each[0] is cls][: -cls.most_kept]:
                del _kept[oldest]
        return scorer

    async def score(self, caller: Caller, content: Content) -> Scored:
        fit = await self._await_fit()
        [scored] = await asyncio.wrap_future(processor.submit(self.score_new, [content], fit, [content]))
        return scored

    async def _await_fit(self) -> Any:
        # Shielded, because others need the fit even if this turn runs out of time.
        return await asyncio.shield(asyncio.wrap_future(self._fit))

    def _begin_learning(self, run: Run | None) -> None:
        results = run.results.defer("verdicts", "raw_reply") if run else []
        kept = [result for result in results if result.content.length]
        contents = [result.content for result in kept]
        labels = [result.label for result in kept]
        self._fit = processor.submit(self.learn, contents, labels)

    @property
    def _failed_to_learn(self) -> bool:
        return self._fit.done() and self._fit.exception() is not None


def local_choices() -> list[ModelChoice]:
    """The entry of each local engine, for a list of scorers."""
    return [engine.choice for engine in all_engines() if issubclass(engine, LocalScorer)]


def scorers_on_offer() -> list[ModelChoice]:
    always_there = [choice for choice in local_choices() if not choice.is_local_model]
    return list(dict.fromkeys([*available_models(), *always_there]))
