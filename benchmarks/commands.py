"""The commands as whole processes, start-up included, against instant replies."""

import argparse
import csv
import json
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import print_table
from benchmarks.live_site import CRITERIA, StandInProcess, tagged_sheet
from tests.processes import cdp

PROBLEM = "How many rides at 5 credits fit in 39?"


def write_inputs(folder: Path, rows: int) -> None:
    sheet = tagged_sheet(rows)
    (folder / "item.json").write_text(json.dumps({"problem": PROBLEM, "criteria": CRITERIA}))
    (folder / "sheet.csv").write_text(sheet)
    with (folder / "cases.csv").open("w", newline="") as file:
        cases = csv.writer(file)
        cases.writerow(["problem", "criteria", "history", "reply"])
        for number, line in enumerate(sheet.splitlines()[1:]):
            cases.writerow([PROBLEM, "\n".join(CRITERIA), line, f"Why did you choose groups of {number}?"])


def time_commands(folder: Path, url: str) -> dict[str, str]:
    item, sheet, cases, scores = (
        folder / name for name in ("item.json", "sheet.csv", "cases.csv", "scores.json")
    )
    commands = {
        "score --model": ["score", item, sheet, "--model", "stand-in"],
        "compare": ["compare", scores, scores],
        "hints --model": ["hints", cases, "--model", "stand-in"],
        "score": ["score", item, sheet],
        "similar": ["similar", sheet],
        "hints": ["hints", cases],
    }
    seconds = {}
    for name, arguments in commands.items():
        started = time.monotonic()
        done = cdp(*arguments, "--json", OPENAI_BASE_URL=url)
        seconds[name] = f"{time.monotonic() - started:.1f}"
        done.check_returncode()
        if not scores.exists():
            scores.write_text(done.stdout)
    return seconds


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 1500, 15_000])
    options = parser.parse_args(argv)
    provider = StandInProcess()
    columns = []
    for rows in options.rows:
        with TemporaryDirectory() as folder, provider.serving():
            write_inputs(Path(folder), rows)
            columns.append(time_commands(Path(folder), provider.url))
    headings = ["Command", *(f"{rows:,} rows: s" for rows in options.rows)]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
