"""A class sends its first explanations at once, under 100,000 tokens a minute charged as Azure does."""

import argparse
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.harness import print_table
from benchmarks.live_site import (
    AZURE_LIMIT,
    Creator,
    StandInProcess,
    add_modes_option,
    installation,
    tagged_sheet,
)
from benchmarks.students import TYPING_SECONDS, new_link, sit_down, take_turn
from tests.provider.answers import FREE_TEXT

HEADINGS = [
    "Installation", "Students", "Scored", "Asked a model's question", "Median wait", "Longest", "Requests",
    "Refused",
]  # fmt: skip


def first_turns(creator: Creator, size: int) -> list[object]:
    provider = StandInProcess()
    with provider.serving():
        creator.connect(provider.url, "azure")
        item = creator.add_item(tagged_sheet(3))
        link = new_link(creator, item)
    seats = [sit_down(str(creator.base_url), link) for _ in range(size)]
    time.sleep(TYPING_SECONDS)

    with provider.serving(AZURE_LIMIT), ThreadPoolExecutor(size) as pool:
        waits = list(pool.map(lambda seat: take_turn(*seats[seat], seat, turn=1), range(size)))
        stats = provider.stats()
        conversations = creator.sheet(f"{item}conversations/export/")

    scored = sum(each["criteria_met_by_turn"].isdigit() for each in conversations)
    asked = sum(each["last_question"] == FREE_TEXT for each in conversations)
    seconds = [f"{wait:.1f} s" for wait in (median(waits), max(waits))]
    return [size, scored, asked, *seconds, stats["requests"], stats["rate_limited"]]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    add_modes_option(parser)
    options = parser.parse_args(argv)

    rows = []
    for mode in options.modes:
        with installation(mode) as creator:
            rows.append([mode, *first_turns(creator, options.students)])
    print_table(HEADINGS, rows)


if __name__ == "__main__":
    main()
