"""Importing a bank through the pages of a real installation, while another creator keeps saving.

python -m benchmarks.bank.importing [--items 500] [--responses 50000] [--workbook] [--sqlite]
"""

import argparse
import random
import resource
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

from benchmarks.data_operations import UNITS_PER_MB
from benchmarks.harness import print_table
from benchmarks.live_site import CRITERIA, Creator, add_modes_option, installation
from datasets.content import CORRECT
from datasets.sheets.export import to_csv, to_workbook
from tests.reading import form_fields
from tests.writing import labelled_responses

IMPORT = "/workspaces/1/import/"
PAGES = {
    "The raters' kappa": "/workspaces/1/notices/",
    "Kappa by item": "/workspaces/1/agreement/",
    "The estimate of Run all": "/workspaces/1/run/",
}
RATERS = 3
SAVE_EVERY_SECONDS = 0.2


def sheets(items: int, responses: int) -> dict[str, list[list[str]]]:
    dice = random.Random(0)
    rubric = "\n".join(f"- {criterion}\n  - In words or in numbers" for criterion in CRITERIA)
    item_rows = [
        [f"Q{n}", f"How many rides at 5 credits fit in {n}?", str(n // 5), rubric] for n in range(items)
    ]

    response_rows = []
    for number, (content, label) in enumerate(labelled_responses(dice, responses)):
        votes = [str(int((label == CORRECT) != (dice.random() < 0.05))) for _ in range(RATERS)]
        response_rows.append([f"R{number}", f"Q{number % items}", *content.parts[:2], label, *votes])

    raters = [f"rater_{number}" for number in range(1, RATERS + 1)]
    return {
        "items": [["item_id", "problem", "answer", "rubric"], *item_rows],
        "responses": [["response_id", "item_id", "answer", "explanation", "label", *raters], *response_rows],
    }


def import_bank(creator: Creator, files: dict[str, bytes]) -> list[float]:
    """The seconds taken by the preview, by ticking the raters, and by pressing Import."""
    seconds = []
    fields: dict[str, list[str]] = {}
    for step in ("preview", "preview", "confirm"):
        started = time.monotonic()
        page = creator.submit(f"{IMPORT}{step}/", fields, files=files)
        seconds.append(time.monotonic() - started)
        fields = form_fields(page.text) | {"take": ["id", "rater"]}
    assert "HX-Redirect" in page.headers, "The import was refused"
    return seconds


def longest_save(creator: Creator, item: str, finished: threading.Event) -> float:
    """Keeps writing to the database, as students' turns do. Returns the longest that one write took."""
    longest = 0.0
    actions = cycle(["archive", "restore"])
    while not finished.wait(SAVE_EVERY_SECONDS):
        started = time.monotonic()
        fields = {"csrfmiddlewaretoken": creator.cookies["cdp_csrf"]}
        assert creator.post(f"{item}{next(actions)}/", data=fields, follow_redirects=False).is_redirect
        longest = max(longest, time.monotonic() - started)
    return longest


def seconds_to_get(creator: Creator, path: str) -> float:
    return creator.get(path).raise_for_status().elapsed.total_seconds()


def measure(mode: str, files: dict[str, bytes], responses: int) -> list[str]:
    finished = threading.Event()
    with installation(mode) as creator, ThreadPoolExecutor(1) as pool:
        item = creator.submit("/workspaces/1/items/new/", {"title": "Rides", "problem": "How many?"}).url.path
        saving = pool.submit(longest_save, creator, item.removesuffix("criteria/"), finished)
        try:
            first = import_bank(creator, files)
        finally:
            finished.set()
        longest = saving.result()
        assert f"of {responses:,} responses" in " ".join(creator.get("/workspaces/1/notices/").text.split())
        again = import_bank(creator, files)
        pages = {name: seconds_to_get(creator, path) for name, path in PAGES.items()}

    print(mode, *(f"{name}: {seconds:.2f} s" for name, seconds in pages.items()), sep="\n", end="\n\n")
    # The server has ended, so it counts among the children. It is the largest of them.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / UNITS_PER_MB
    return [mode, *(f"{each:.1f} s" for each in (*first, sum(first), longest, again[-1])), f"{peak:,.0f} MB"]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time the import of a bank.")
    parser.add_argument("--items", type=int, default=500)
    parser.add_argument("--responses", type=int, default=50_000)
    parser.add_argument("--workbook", action="store_true", help="send one xlsx file, not two CSV files")
    add_modes_option(parser)
    options = parser.parse_args(argv)

    tables = sheets(options.items, options.responses)
    if options.workbook:
        files = {"items": to_workbook(tables)}
    else:
        files = {box: to_csv(rows[0], rows[1:]) for box, rows in tables.items()}
    print(f"{sum(map(len, files.values())) / 2**20:.1f} MB to upload\n")

    steps = ["Preview", "Tick the raters", "Import", "In all", "Longest other save", "Import again"]
    rows = [measure(mode, files, options.responses) for mode in options.modes]
    print_table(["Installation", *steps, "Peak memory"], rows)


if __name__ == "__main__":
    main()
