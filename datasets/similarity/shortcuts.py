"""Whether a scorer could tell the correct responses from the rest without reading the mathematics."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from cdp.text.vocabulary import FUNCTION_WORDS
from datasets.content import CORRECT, Content

SHORTCUT_MCC = 0.5

_FEWEST_EACH = 15
_MOST_EACH = 750
_FOLDS = 5
_MOST_FEATURES = 200
_PENALTY = 10.0
_MOST_TELLING = 5
# How much larger a share of the correct responses must have a feature for it to be worth naming.
_TELLING_GAP = 0.2
_MARKS = {
    ",": "commas", "!": "exclamation marks", "?": "question marks", ";": "semicolons", ":": "colons",
    "'": "apostrophes", "’": "apostrophes", "...": "rows of dots", "—": "dashes", "\n": "line breaks",
}  # fmt: skip


class Shortcuts(TypedDict):
    length_mcc: float
    correct_is_longer: bool
    wording_mcc: float
    telling_words: list[str]


def find_shortcuts(contents: Sequence[Content], labels: Sequence[str]) -> Shortcuts | None:
    """How well length alone, and style alone, predict "correct" on responses held out from the fit.

    Repeats count once, so none is predicted from its own copy. None when there are too few distinct
    correct responses, or too few others, to tell a shortcut from chance.
    """
    correct_texts, other_texts = _sample(contents, labels)
    if min(len(correct_texts), len(other_texts)) < _FEWEST_EACH:
        return None
    texts = correct_texts + other_texts
    correct = np.arange(len(texts)) < len(correct_texts)
    lengths = np.array([len(text) for text in texts])
    # Ranks, so that one very long response cannot drag the dividing line.
    ranks = np.searchsorted(np.sort(lengths), lengths).astype(float)
    names, features = _style_table(texts)
    gaps = features[correct].mean(axis=0) - features[~correct].mean(axis=0)
    telling = np.argsort(-gaps, kind="stable")[:_MOST_TELLING]
    return {
        "length_mcc": _held_out_mcc(ranks[:, None], correct),
        "correct_is_longer": bool(ranks[correct].mean() > ranks[~correct].mean()),
        "wording_mcc": _held_out_mcc(features, correct),
        "telling_words": [names[column] for column in telling if gaps[column] >= _TELLING_GAP],
    }


def _sample(contents: Sequence[Content], labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """The distinct correct explanations and the distinct others, shuffled."""
    rows = list(zip(contents, labels, strict=True))
    sides: dict[bool, list[str]] = {True: [], False: []}
    seen = set()

    for index in np.random.default_rng(0).permutation(len(rows)):
        content, label = rows[index]
        side = sides[label == CORRECT]
        if len(side) == _MOST_EACH:
            continue

        text = " ".join(content.student_turns).strip()
        # The initial answer is no feature, so it does not keep two copies of an explanation apart.
        fingerprint = Content("", text).fingerprint
        if fingerprint not in seen:
            seen.add(fingerprint)
            side.append(text)
    return sides[True], sides[False]


def _style(text: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", text.casefold())
    features = {f"“{word}”" for word in FUNCTION_WORDS.intersection(words)}
    features.update(name for mark, name in _MARKS.items() if mark in text)
    if words and words[0] in FUNCTION_WORDS:
        features.add(f"starting with “{words[0]}”")
    habits = {
        "starting with a capital letter": text[:1].isupper(),
        "ending with a full stop": text.endswith("."),
        "no full stop at the end": not text.endswith("."),
        "no capital letters": text.islower(),
        "all in capitals": text.isupper(),
    }
    return features | {name for name, present in habits.items() if present}


def _style_table(texts: list[str]) -> tuple[list[str], np.ndarray]:
    styles = [_style(text) for text in texts]
    counts = Counter(name for style in styles for name in style)
    names = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_FEATURES]
    return names, np.array([[name in style for name in names] for style in styles], dtype=float)


def _held_out_mcc(features: np.ndarray, correct: np.ndarray) -> float:
    """Cross-validated ridge regression. Predictions no better than chance give 0."""
    from sklearn.linear_model import RidgeClassifier
    from sklearn.metrics import matthews_corrcoef
    from sklearn.model_selection import cross_val_predict

    model = RidgeClassifier(_PENALTY, class_weight="balanced")
    predicted = cross_val_predict(model, features, correct, cv=_FOLDS)
    return max(0.0, round(float(matthews_corrcoef(correct, predicted)), 3))
