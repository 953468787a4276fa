"""The built-in scorer: evidence for each criterion, corrected by what the labelled responses teach."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from datasets.content import CORRECT, Content
from scoring.builtin.text import duplicate_key, passages, student_texts
from scoring.verdicts import Rubric, Verdict

VERSION = "1"


@dataclass(frozen=True)
class ResponseScore:
    verdicts: list[Verdict]
    complete_by_criteria_alone: bool


@dataclass(frozen=True)
class Scores:
    learned: bool
    responses: list[ResponseScore]


def score_all(
    rubric: Rubric,
    contents: Sequence[Content],
    labels: Sequence[str],
    encode: Callable[[Sequence[str]], np.ndarray],
) -> Scores:
    """Score each response by a fit that saw neither its label nor those of its duplicates."""
    criteria = encode(rubric.criteria)
    quotes = [[p for text in student_texts(content) for p in passages(text)] or [""] for content in contents]
    vectors = [encode(texts) for texts in quotes]
    means = np.array([vector.mean(axis=0) for vector in vectors])
    keys = np.array([duplicate_key(content) for content in contents])
    labelled = np.array([bool(label) for label in labels])
    targets = np.array([1.0 if label == CORRECT else -1.0 for label in labels])
    learned = bool(min((targets[labelled] > 0).sum(), (targets[labelled] < 0).sum()) >= 5)
    responses = []
    for row, vector in enumerate(vectors):
        similarity = vector @ criteria.T
        met = similarity.max(axis=0) >= 0.6
        alone = bool(met.all())
        if learned:
            train = labelled & (keys != keys[row])
            kernel = np.exp(means[train] @ means[train].T) + 0.3 * np.eye(train.sum())
            complete = np.exp(means[train] @ means[row]) @ np.linalg.solve(kernel, targets[train]) > 0
            met |= complete
            met[similarity.max(axis=0).argmin()] = complete
        verdicts = [
            Verdict(quote=quotes[row][best], reason="This is the closest passage.", met=bool(is_met))
            for best, is_met in zip(similarity.argmax(axis=0), met, strict=True)
        ]
        responses.append(ResponseScore(verdicts, alone))
    return Scores(learned, responses)
