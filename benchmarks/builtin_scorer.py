"""Measure the built-in scorer against a logistic-regression baseline, on public labelled responses.

    python benchmarks/builtin_scorer.py DATA_FOLDER

The folder holds beetle/, khan/ and physics/, each with items.csv and responses.csv.
"""

import argparse
import csv
import random
import re
import resource
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from criteria.rubric import Rubric
from datasets.content import CORRECT, LABELS, MAX_RESPONSE_CHARACTERS, Content
from datasets.encoder import encode as encode_with
from scoring.engines.builtin.scorer import score_all
from scoring.engines.verdicts import is_complete

encode = partial(encode_with, "sentence-transformers/all-MiniLM-L6-v2")
SIZES = [(150, 100), (150, 1000), (150, MAX_RESPONSE_CHARACTERS), (1500, 100), (15000, 100)]
SHUFFLES = 5


class Item(NamedTuple):
    rubric: Rubric
    texts: list[str]
    labels: list[str]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_items(folder: Path, criteria_of: Callable[[dict[str, str]], Sequence[str]]) -> list[Item]:
    responses = read_rows(folder / "responses.csv")
    items = []
    for row in read_rows(folder / "items.csv"):
        labels = {
            each["explanation"]: each["label"] for each in responses if each["item_id"] == row["item_id"]
        }
        rubric = Rubric(row["problem"], row.get("reference_answer", ""), tuple(criteria_of(row)))
        items.append(Item(rubric, list(labels), list(labels.values())))
    return items


def read_sets(data: Path) -> dict[str, list[Item]]:
    khan = read_items(data / "khan", lambda row: re.split(r"\n- ", row["rubric"].removeprefix("- ")))
    return {
        "beetle": read_items(data / "beetle", lambda row: [row["reference_answer"]]),
        "khan algebra": khan[10:],
        "khan ELA": khan[:10],
        "physics": read_items(data / "physics", lambda row: row["criteria"].splitlines()),
    }


def baseline(item: Item) -> np.ndarray:
    vectors = encode(item.texts)
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True).fit_transform(
        item.texts
    )
    wanted = [set(re.findall(r"\w+", criterion.lower())) for criterion in item.rubric.criteria]
    said = [set(re.findall(r"\w+", text.lower())) for text in item.texts]
    overlap = [[len(words & each) / len(words) for words in wanted] for each in said]
    features = np.hstack([vectors, ngrams.toarray(), vectors @ encode(item.rubric.criteria).T, overlap])
    model = LogisticRegression(C=10, class_weight="balanced", max_iter=1000)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_predict(model, features, np.array(item.labels) == CORRECT, cv=folds)


def builtin(item: Item) -> np.ndarray:
    """For each response: is it complete, and is it complete by the criteria alone?"""
    scores = score_all(item.rubric, [Content("", text) for text in item.texts], item.labels, encode)
    return np.array([(is_complete(each.verdicts), each.by_criteria_alone) for each in scores.responses])


def shuffled_with_duplicates(item: Item, generator: random.Random) -> Item:
    """Labels that mean nothing, each shared with a retyped copy: a leak would score near 1."""
    labels = generator.sample(item.labels, len(item.labels))
    return Item(item.rubric, item.texts + [f" {text.upper()}!" for text in item.texts], labels * 2)


def pooled_mcc(items: list[Item], predictions: Sequence[np.ndarray]) -> float:
    truth = [label == CORRECT for item in items for label in item.labels]
    return matthews_corrcoef(truth, np.concatenate(predictions))


def report_agreement(name: str, items: list[Item]) -> None:
    scored = [builtin(item) for item in items]
    generator = random.Random(0)
    shuffled = [shuffled_with_duplicates(item, generator) for item in items * SHUFFLES]
    guesses = [builtin(item)[:, 0] for item in shuffled]
    # Pooling would reward knowing each item's share of correct responses, which shuffling keeps.
    chance = np.mean([pooled_mcc([item], [guess]) for item, guess in zip(shuffled, guesses, strict=True)])
    print(
        f"{name}: {sum(len(item.texts) for item in items)} responses,"
        f" baseline {pooled_mcc(items, [baseline(item) for item in items]):.3f},"
        f" built-in {pooled_mcc(items, [each[:, 0] for each in scored]):.3f},"
        f" criteria alone {pooled_mcc(items, [each[:, 1] for each in scored]):.3f},"
        f" shuffled {chance:.3f} (mean of items) or {pooled_mcc(shuffled, guesses):.3f} (pooled)",
        flush=True,
    )


def report_speed(source: Item, count: int, characters: int) -> None:
    """Random runs of real words, so that no two responses share a sentence."""
    generator = random.Random(0)
    words = " ".join(source.texts).split()
    texts = [" ".join(generator.choices(words, k=characters // 3))[:characters] for _ in range(count)]
    item = Item(source.rubric, texts, generator.choices(LABELS, k=count))
    start = time.process_time()
    builtin(item)
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{count} x {characters} characters: {seconds:.1f} CPU s, process peak {megabytes} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    sets = read_sets(parser.parse_args().data)
    for name, items in sets.items():
        report_agreement(name, items)
    for count, characters in SIZES:
        report_speed(sets["physics"][0], count, characters)


if __name__ == "__main__":
    main()
