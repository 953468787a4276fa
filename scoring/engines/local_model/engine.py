"""The local model as an engine. It reads each response against each criterion, and labels correct it."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from cdp.connections.calling import Caller
from cdp.connections.choices import LOCAL
from cdp.connections.estimates import Calls, CostEstimate
from cdp.local import batching
from cdp.local.processor import in_slices
from criteria.rubric import Rubric
from datasets.content import Content, digest
from scoring.engines.builtin.excerpts import duplicate_key
from scoring.engines.local import LocalScorer
from scoring.engines.local_model.learning import MOST_EXAMPLES, VERSION, LabelFit, apply_fit, cross_fit
from scoring.engines.local_model.reading import FIXED_WORDING
from scoring.engines.local_model.stored import ReadingStore
from scoring.engines.local_model.verdicts import Readings, read_criterion, read_response, scored_from
from scoring.engines.scorers import Setup, typical_length
from scoring.engines.verdicts import Scored
from scoring.models import Result, Run

# The responses whose readings are in memory at once, beside the examples.
AT_ONCE = 500
# On two cores, for one response and one criterion.
READING_SECONDS = 0.06
CHARACTER_SECONDS = 0.0012


class LocalModelScorer(LocalScorer):
    choice = LOCAL
    full_name = "the local model"
    short_name = "Local model"

    learns_from_labels = True
    gives_criteria_alone = True
    has_chance = False
    # The largest fit takes 50 MB a criterion, and one that was dropped is soon learnt again.
    most_kept = 6

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.store = ReadingStore(setup.version.item_id, setup.rubric)

    @classmethod
    def prompt_and_settings(cls, rubric: Rubric) -> tuple[str, dict[str, Any]]:
        return FIXED_WORDING, {"version": VERSION}

    @classmethod
    def name_in_sentence(cls, model_names: Sequence[str]) -> str:
        return f"{cls.full_name} ({model_names[0]})"

    @classmethod
    def name_in_table(cls, model_names: Sequence[str]) -> str:
        return f"{model_names[0]} (local)"

    def estimate(self, texts: QuerySet, *, afresh: bool, times: int) -> CostEstimate:
        keys = list(texts.order_by().values_list("text_key", flat=True).distinct())
        every_reading = len(keys) * len(self.setup.rubric.criteria)
        readings = every_reading if afresh else sum(self.store.readings_needed(keys).values())
        seconds = reading_seconds(typical_length(texts))
        return CostEstimate([Calls(LOCAL, readings * times, 0, 0, local_seconds=seconds)])

    def unread(self, results: Sequence[Result]) -> list[Result]:
        needed = self.store.readings_needed([result.text_key for result in results])
        return [result for result in results if result.text_key in needed]

    def read_ahead(self, contents: Sequence[Content]) -> None:
        self.store.read(contents)

    def score_all(
        self, contents: Sequence[Content], labels: Sequence[str]
    ) -> tuple[LabelFit | None, list[Scored]]:
        fit, scores = self._cross_fit(contents, labels)
        others = [index for index in range(len(contents)) if index not in scores]
        unseen = [contents[index] for index in others]
        scores.update(zip(others, self.score_new(unseen, fit, unseen), strict=True))

        in_order = [scores[index] for index in range(len(contents))]
        pairs = zip(contents, in_order, strict=True)
        self.store.fill_in_reasons([(content.text_key, scored.verdicts or []) for content, scored in pairs])
        return fit, in_order

    def learn(self, contents: Sequence[Content], labels: Sequence[str]) -> LabelFit | None:
        return self._cross_fit(contents, labels)[0]

    def score_new(
        self, contents: Sequence[Content], fit: LabelFit | None, originals: Sequence[Content]
    ) -> list[Scored]:
        pairs = zip(self._read(contents), originals, strict=True)
        return [_by_fit(fit, readings, original) for readings, original in in_slices(pairs)]

    async def score(self, caller: Caller, content: Content) -> Scored:
        # A student's readings are not stored: no run will ask for them.
        fit, readings = await asyncio.gather(
            self._await_fit(), read_response(caller, self.setup.rubric, content)
        )
        return _by_fit(fit, readings, content)

    def _begin_learning(self, run: Run | None) -> None:
        super()._begin_learning(run)
        # The model opens, and reads the item, while the first student is still typing.
        for criterion in self.setup.rubric.criteria:
            batching.submit(read_criterion(self.setup.rubric, criterion, Content("", "")))

    def _cross_fit(
        self, contents: Sequence[Content], labels: Sequence[str]
    ) -> tuple[LabelFit | None, dict[int, Scored]]:
        """A fit, and by their index the verdicts on its examples, each without its own label's help."""
        chosen = _examples(contents, labels)
        read = zip(chosen, self._read([contents[index] for index in chosen]), strict=True)
        examples = {index: readings for index, readings in read if readings}
        if not examples:
            return None, {}

        groups = [_group_of(contents[index]) for index in examples]
        fit, met = cross_fit(list(examples.values()), [labels[index] for index in examples], groups)
        return fit, {
            index: scored_from(examples[index], each) for index, each in zip(examples, met, strict=True)
        }

    def _read(self, contents: Sequence[Content]) -> Iterator[Readings]:
        for start in in_slices(range(0, len(contents), AT_ONCE)):
            yield from self.store.read(contents[start : start + AT_ONCE])


def reading_seconds(characters: int) -> float:
    return READING_SECONDS + CHARACTER_SECONDS * characters


def _examples(contents: Sequence[Content], labels: Sequence[str]) -> list[int]:
    """The indices of the labelled responses to learn from. Of many, their text decides, never their label."""
    labelled = [index for index, label in enumerate(labels) if label]
    return sorted(sorted(labelled, key=lambda index: _group_of(contents[index]))[:MOST_EXAMPLES])


def _group_of(content: Content) -> str:
    """Equal for a response and its retyped copies. It is a digest, because a fit may hold no text."""
    return digest(duplicate_key(content))


def _by_fit(fit: LabelFit | None, readings: Readings, original: Content) -> Scored:
    if readings is None:
        return scored_from(readings)
    return scored_from(readings, apply_fit(fit, [readings], [_group_of(original)])[0])
