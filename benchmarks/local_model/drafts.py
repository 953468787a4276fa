"""Time the local model's drafts, and count those that keep their intended label when labelled blind.

    python -m benchmarks.local_model.drafts                # Counts the stored labels.
    python -m benchmarks.local_model.drafts --draft FILE   # Drafts 100, shuffled, into a CSV file to label.

Whoever labels a new file must not see its `intended` column.
"""

import argparse
import csv
import json
import random
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import in_installation, print_table
from datasets.content import LABELS, Content

DATA = Path(__file__).parents[1] / "data"
COUNTS = {"correct": 17, "partial": 17, "incorrect": 16}
EXAMPLES_PER_LABEL = 10


def draft(path: Path) -> None:
    """Drafts for both items through the product's own job, and writes them out."""
    from django.conf import settings

    from cdp.accounts.models import Workspace
    from cdp.connections.choices import LOCAL
    from cdp.connections.models import LocalOffer, OfferState
    from cdp.jobs.driver import drive
    from cdp.local.tasks import open_network
    from datasets.drafting.generation import start_generation

    LocalOffer.objects.create(source=settings.LOCAL_MODEL, state=OfferState.ON)
    items = _add_items(Workspace.objects.create(name="Drafts"))

    started = time.monotonic()
    open_network()
    opened = time.monotonic()
    for item in items:
        drive(start_generation(item, LOCAL, COUNTS, lacks=0, show_criteria=True, by=None).pk)
    finished = time.monotonic()

    rows = [
        [item.title, each.initial_answer, each.explanation, each.intended_label, ""]
        for item in items
        for each in item.responses.unreviewed()
    ]
    random.shuffle(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["item", "initial_answer", "explanation", "intended", "label"], *rows])

    figures = [
        len(items) * sum(COUNTS.values()),
        len(rows),
        round(opened - started),
        round(finished - opened),
    ]
    print_table(["Asked for", "Drafted", "Seconds to open the model", "Seconds to draft"], [figures])


def _add_items(workspace: object) -> list:
    """The funfair demo with its sharp criteria, and an item written for this. Each has a few examples."""
    from benchmarks.local_model.demo import FUNFAIR, read_demo
    from cdp.transfer.item_files import ItemFile, create_item
    from datasets.models import Origin
    from datasets.responses import add_responses

    rubric, labelled = read_demo(FUNFAIR)
    funfair = ItemFile(
        title="Funfair", problem=rubric.problem, answer=rubric.answer, criteria=rubric.criteria
    )
    fresh = json.loads((DATA / "drafts-item.json").read_bytes())
    written = [(Content(answer, text), label) for label, answer, text in fresh.pop("examples")]

    items = []
    for described, responses in ((funfair, labelled), (ItemFile(**fresh), written)):
        item = create_item(workspace, described, by=None)
        for label in LABELS:
            examples = [each for each in responses if each[1] == label][:EXAMPLES_PER_LABEL]
            add_responses(item, examples, origin=Origin.WRITTEN, by=None)
        items.append(item)
    return items


def report(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))

    groups = {"All": rows}
    for column in ("item", "intended"):
        groups |= {
            name: [row for row in rows if row[column] == name]
            for name in sorted({row[column] for row in rows})
        }
    print_table(
        ["Drafts", "Count", "Kept their label", *(f"Labelled {label}" for label in LABELS), "Median words"],
        ([name, *_figures(group)] for name, group in groups.items()),
    )


def _figures(rows: list[dict[str, str]]) -> list[object]:
    labels = [row["label"] for row in rows]
    kept = sum(row["label"] == row["intended"] for row in rows)
    words = statistics.median(len(row["explanation"].split()) for row in rows)
    return [len(rows), f"{kept} ({kept / len(rows):.0%})", *map(labels.count, LABELS), round(words)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draft", type=Path, metavar="FILE")
    parser.add_argument("--labelled", type=Path, default=DATA / "drafts.csv", metavar="FILE")
    options = parser.parse_args(argv)
    if options.draft:
        with TemporaryDirectory() as folder:
            in_installation(Path(folder), draft, options.draft)
    else:
        report(options.labelled)


if __name__ == "__main__":
    main()
