"""Measure the model-free guard on labelled replies, its rules on ideas, and then the whole of it.

    python benchmarks/guard.py [CASES.csv ...]

With no file it measures our own sets, which are in benchmarks/data.
The columns are problem, initial_answer, criteria (one a line), history (JSON), reply and is_hint (1 or 0),
and optionally answer and language (en or es).
"""

import argparse
import csv
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from cdp.text.languages import ENGLISH
from criteria.rubric import Rubric
from critique.guard.check import find_idea, find_leak
from critique.guard.terms import terms
from datasets.encoder import Encode, encode

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DATA = Path(__file__).parent / "data"
OWN_SETS = ("hints-development", "hints-held-out", "verdicts-development", "verdicts-held-out")
OWN_SETS += ("spanish-development", "spanish-second-writer", "spanish-held-out")


class Case(NamedTuple):
    rubric: Rubric
    student_texts: list[str]
    reply: str
    is_hint: bool


class CachingEncoder:
    def __init__(self) -> None:
        self.vectors: dict[str, np.ndarray] = {}
        self.calls = 0

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        self.calls += 1
        if new := [text for text in texts if text not in self.vectors]:
            self.vectors.update(zip(new, encode(MODEL, new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8", newline="") as file:
        return [read_case(row) for row in csv.DictReader(file)]


def read_case(row: dict[str, str]) -> Case:
    criteria = tuple(row["criteria"].splitlines())
    rubric = Rubric(row["problem"], row.get("answer", ""), criteria, language=row.get("language") or ENGLISH)
    turns = [turn["text"] for turn in json.loads(row["history"]) if turn["role"] == "student"]
    return Case(rubric, [row["initial_answer"], *turns], row["reply"], row["is_hint"] == "1")


def measure(cases: list[Case], check: Callable[..., str], encoder: Encode | None) -> str:
    terms.cache_clear()
    started = time.process_time()
    flags = [bool(check(case.rubric, case.student_texts, case.reply, encoder)) for case in cases]
    milliseconds = 1000 * (time.process_time() - started) / len(cases)
    labels = [case.is_hint for case in cases]
    (passed, false_alarms), (missed, caught) = confusion_matrix(labels, flags, labels=[False, True])
    return (
        f"kappa {cohen_kappa_score(labels, flags):.3f}, recall {caught}/{caught + missed}, "
        f"false alarms {false_alarms}/{false_alarms + passed}, {milliseconds:.1f} ms of CPU a case"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the model-free guard on labelled replies.")
    parser.add_argument("cases", nargs="*", type=Path)
    own_sets = [DATA / f"{name}.csv" for name in OWN_SETS]
    paths = parser.parse_args().cases or [path for path in own_sets if path.exists()]
    encode(MODEL, ["Loading the model is not part of a check."])
    for path in paths:
        cases = read_cases(path)
        encoder = CachingEncoder()
        print(path)
        print(f"  ideas, by terms:     {measure(cases, find_idea, None)}")
        with_meaning = measure(cases, find_idea, encoder)
        print(f"  ideas, with meaning: {with_meaning}, {encoder.calls} calls to the encoder")
        print(f"  ideas and verdicts:  {measure(cases, find_leak, encoder)}, with the vectors cached")


if __name__ == "__main__":
    main()
