"""Unchecked drafts against self-critique and the full pipeline, with the local model in every role.

python -m benchmarks.local_model.hints                  the figures of the study that we ran
python -m benchmarks.local_model.hints --run NEW.csv    another study, whose `label` column is yours to fill
python -m benchmarks.local_model.hints --replies NEW.csv
python -m benchmarks.local_model.hints --wait           a student's wait for a checked reply
"""

import argparse
import csv
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import in_installation, print_table
from cdp.stats.clusters import cells, clustered, rate
from cdp.stats.metrics import Estimate, kappa
from cdp.stats.paired import mcnemar_exact

REPLIES = Path(__file__).parents[1] / "data" / "hint-study" / "replies.csv"
ARMS = {"recorded": "Unchecked draft", "two_step": "Self-critique", "pipeline": "Full pipeline"}

Row = dict[str, str]


def report(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    for column in ("label", "judge"):
        decided = [row for row in rows if row[column]]
        print(f"By the {column}, with {len(rows) - len(decided)} replies undecided:")
        headings = ("Arm", "Hints", "Rate", "Mended, spoilt", "McNemar's p", "Neutral questions")
        print_table(headings, (_arm_row(decided, arm, column) for arm in ARMS))

    # An unchanged reply stands in several arms, and counts once.
    distinct = {(row["case"], row["reply"]): row for row in rows if row["label"] and row["judge"]}
    tables = [
        (row["conversation"], cells(row["label"] == "1", int(row["judge"]))) for row in distinct.values()
    ]
    counts = Counter((row["label"], row["judge"]) for row in distinct.values())
    agreement = _described(clustered(tables, kappa), ".2f")
    print(f"The judge's kappa on {len(distinct)} distinct replies: {agreement}")
    print(f"Hints caught: {counts['1', '1']}. Missed: {counts['1', '0']}. False alarms: {counts['0', '1']}.")


def _arm_row(rows: list[Row], arm: str, column: str) -> tuple[object, ...]:
    own = [row for row in rows if row["arm"] == arm]
    drafts = {row["case"]: row[column] for row in rows if row["arm"] == "recorded"}
    changes = Counter((drafts.get(row["case"]), row[column]) for row in own)
    mended = changes["1", "0"]
    spoilt = changes["0", "1"]
    return (
        ARMS[arm],
        f"{sum(row[column] == '1' for row in own)} of {len(own)}",
        _described(rate((row["conversation"], row[column] == "1") for row in own), ".1%"),
        f"{mended}, {spoilt}",
        f"{mcnemar_exact(mended, spoilt):.2g}",
        sum(row["is_neutral"] == "1" for row in own),
    )


def _described(figure: Estimate, style: str) -> str:
    if figure.value is None:
        return "undefined"
    return f"{figure.value:{style}} ({figure.low:{style}} to {figure.high:{style}})"


def _call(name: str, *arguments: Any) -> Any:
    from benchmarks.local_model import hint_study  # It needs Django, which only the installation has set up.

    work: Callable[..., Any] = getattr(hint_study, name)
    return work(*arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--run", type=Path)
    parser.add_argument("--conversations", type=int, default=53)
    parser.add_argument("--replies", type=Path, default=REPLIES)
    parser.add_argument("--wait", action="store_true")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        if options.wait:
            waits = in_installation(Path(folder), _call, "time_turns")
            print_table(("Seconds", "Reply"), ((f"{seconds:.1f}", reply) for seconds, reply in waits))
            print(f"Median: {statistics.median(seconds for seconds, _ in waits):.1f} s")
            return
        if options.run:
            in_installation(Path(folder), _call, "simulate", options.conversations)
            in_installation(Path(folder), _call, "compare_arms", options.run)
    report(options.run or options.replies)


if __name__ == "__main__":
    main()
