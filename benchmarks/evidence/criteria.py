"""The built-in scorer on each criterion: python -m benchmarks.evidence.criteria FOLDER

The folder has items.csv (item_id, problem, and criteria one to a line) and responses.csv (item_id,
explanation, label, and criteria_rater_1 and criteria_rater_2, written as 1;0;1).
"""

import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import print_table
from tests.processes import cdp

RATERS = ["--column=criteria=criteria_rater_1", "--column=criteria=criteria_rater_2"]


def score(item: dict[str, str], sheet: Path) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "item.json")
        path.write_text(json.dumps({"problem": item["problem"], "criteria": item["criteria"].splitlines()}))
        done = cdp("score", path, sheet, "--item-id", item["item_id"], *RATERS, "--json")
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def row(item_id: str, criterion: dict[str, Any]) -> list[str]:
    wrong = criterion["fn"] + criterion["fp"]
    count = f"{wrong} of {wrong + criterion['tp'] + criterion['tn']}"
    kappas = (criterion["human"][name]["value"] for name in ("kappa", "scorer_kappa"))
    return [
        f"{item_id}, {criterion['number']}",
        f"**{count}**" if criterion["most_often_wrong"] else count,
        criterion["split"],
        *("undefined" if each is None else f"{each:z.2f}" for each in kappas),
    ]


def main(folder: Path) -> None:
    with (folder / "items.csv").open(newline="") as file:
        reports = {item["item_id"]: score(item, folder / "responses.csv") for item in csv.DictReader(file)}
    print_table(
        ["Item, criterion", "Scorer wrong", "Raters split", "Rater with rater", "Rater with scorer"],
        [row(item_id, each) for item_id, report in reports.items() for each in report["criteria"]],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
