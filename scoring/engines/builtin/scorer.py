"""The built-in scorer: evidence for each criterion, corrected by what the labelled responses teach."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from cdp.jobs.processor import in_slices
from cdp.text.passages import key_words, stem
from criteria.rubric import Rubric
from datasets.content import Content
from datasets.encoder import Encode
from scoring.engines.builtin.evidence import ENOUGH, Evidence, weigh
from scoring.engines.builtin.learning import Lesson, can_learn, learn
from scoring.engines.builtin.reading import Embeddings, Reading, duplicate_key, read
from scoring.engines.builtin.reasons import explain
from scoring.engines.builtin.wordings import accepted_wordings
from scoring.engines.verdicts import Verdict

# Runs record this. Raise it with any change that can alter a verdict.
VERSION = "2"

# Puts strengths, which run from 0 to 1, on the labels' scale of -1 to 1.
PRIOR_SCALE = 2.0


@dataclass(frozen=True)
class ResponseScore:
    verdicts: list[Verdict]
    complete_by_criteria_alone: bool


class Scores(NamedTuple):
    """There is no lesson when there were too few labels, and the verdicts rest on the criteria alone."""

    lesson: Lesson | None
    responses: list[ResponseScore]


def score_all(rubric: Rubric, contents: Sequence[Content], labels: Sequence[str], encode: Encode) -> Scores:
    """Score each response by a fit that saw neither its label nor those of its duplicates.

    A response whose label is "" is scored, but has no effect on any other.
    """
    weighed = _Weighed(rubric, contents, encode)
    labelled = [(reading, label) for reading, label in zip(weighed.readings, labels, strict=True) if label]
    if not can_learn(labelled):
        return Scores(None, [weighed.score(reading) for reading in in_slices(weighed.readings)])
    lesson, places = learn(weighed.priors, labelled, weighed.embeddings)
    corrections = {each: lesson.correction(place, each.duplicate_key) for each, place in places.items()}
    return Scores(lesson, [weighed.score(each, corrections[each]) for each in in_slices(weighed.readings)])


def score_new(
    rubric: Rubric,
    contents: Sequence[Content],
    lesson: Lesson | None,
    encode: Encode,
    unseen: Sequence[Content] = (),
) -> list[ResponseScore]:
    """By an earlier lesson, less what it learnt from copies of each one, or of its partner in `unseen`."""
    weighed = _Weighed(rubric, contents, encode)
    if lesson is None or not contents:
        return [weighed.score(reading) for reading in in_slices(weighed.readings)]
    places = lesson.space.place(weighed.readings, weighed.embeddings)
    return [
        weighed.score(reading, lesson.correction(place, duplicate_key(left_out)))
        for reading, place, left_out in zip(
            in_slices(weighed.readings), places, unseen or contents, strict=True
        )
    ]


class _Weighed:
    """Responses held against the criteria, before any label is seen."""

    def __init__(self, rubric: Rubric, contents: Sequence[Content], encode: Encode) -> None:
        wordings = accepted_wordings(rubric, encode)
        wanted_stems = [_stems(" ".join(each)) for each in wordings]
        self.readings = [read(content, wanted_stems) for content in in_slices(contents)]
        texts = [*chain(*wordings), *(passage for each in self.readings for passage in each.key_passages)]
        words = chain(*map(key_words, chain(*wordings)), *(each.words for each in in_slices(self.readings)))
        self.embeddings = Embeddings(chain(texts, words), encode)
        problem_stems = _stems(rubric.problem)
        self.evidence = {
            each: _best_evidence(each, wordings, problem_stems, self.embeddings)
            for each in in_slices(self.readings)
        }
        self.priors = {
            reading: PRIOR_SCALE * (min(each.strength for each in found) - ENOUGH)
            for reading, found in self.evidence.items()
        }

    def score(self, reading: Reading, correction: float = 0) -> ResponseScore:
        # Where nearly every label is "correct", a fit would accept even a blank.
        complete = bool(reading.passages) and self.priors[reading] + correction >= 0
        return ResponseScore(explain(self.evidence[reading], complete=complete), self.priors[reading] >= 0)


def _stems(text: str) -> set[str]:
    return set(map(stem, key_words(text)))


def _best_evidence(
    reading: Reading, wordings: list[list[str]], problem_stems: set[str], embeddings: Embeddings
) -> list[Evidence]:
    return [
        max((weigh(reading, each, problem_stems, embeddings) for each in accepted), key=lambda e: e.strength)
        for accepted in wordings
    ]
