"""The built-in scorer: evidence for each criterion, corrected by what the labelled responses teach."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from datasets.content import Content
from scoring.builtin.evidence import ENOUGH, Evidence, weigh
from scoring.builtin.learning import can_learn, predict
from scoring.builtin.reading import Embeddings, Encode, Reading, read
from scoring.builtin.reasons import explain
from scoring.builtin.text import key_words, stem
from scoring.builtin.wordings import accepted_wordings
from scoring.verdicts import Rubric, Verdict

# Runs record this. Raise it with any change that can alter a verdict.
VERSION = "1"

# Puts strengths, which run from 0 to 1, on the labels' scale of -1 to 1.
PRIOR_SCALE = 2.0


@dataclass(frozen=True)
class ResponseScore:
    verdicts: list[Verdict]
    complete_by_criteria_alone: bool


@dataclass(frozen=True)
class Scores:
    """`learned` is False when there were too few labels, and the verdicts rest on the criteria alone."""

    learned: bool
    responses: list[ResponseScore]


def score_all(rubric: Rubric, contents: Sequence[Content], labels: Sequence[str], encode: Encode) -> Scores:
    """Score each response by a fit that saw neither its label nor those of its duplicates.

    A response whose label is "" is scored, but has no effect on any other.
    """
    wordings = accepted_wordings(rubric, encode)
    wanted_stems = [_stems(" ".join(each)) for each in wordings]
    readings = [read(content, wanted_stems) for content in contents]
    texts = [*chain(*wordings), *(passage for reading in readings for passage in reading.key_passages)]
    words = chain(*map(key_words, chain(*wordings)), *(reading.words for reading in readings))
    embeddings = Embeddings(chain(texts, words), encode)

    problem_stems = _stems(rubric.problem)
    evidence = {reading: _best_evidence(reading, wordings, problem_stems, embeddings) for reading in readings}
    margins = {reading: min(each.strength for each in found) - ENOUGH for reading, found in evidence.items()}
    priors = {reading: PRIOR_SCALE * margin for reading, margin in margins.items()}

    labelled = [(reading, label) for reading, label in zip(readings, labels, strict=True) if label]
    learned = can_learn(labelled)
    final = predict(priors, labelled, embeddings) if learned else priors
    return Scores(
        learned,
        [
            ResponseScore(
                # Where nearly every label is "correct", a fit would accept even a blank.
                verdicts=explain(evidence[reading], complete=bool(reading.passages) and final[reading] >= 0),
                complete_by_criteria_alone=priors[reading] >= 0,
            )
            for reading in readings
        ],
    )


def _stems(text: str) -> set[str]:
    return set(map(stem, key_words(text)))


def _best_evidence(
    reading: Reading, wordings: list[list[str]], problem_stems: set[str], embeddings: Embeddings
) -> list[Evidence]:
    return [
        max((weigh(reading, each, problem_stems, embeddings) for each in accepted), key=lambda e: e.strength)
        for accepted in wordings
    ]
