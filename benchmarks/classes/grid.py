"""How long a class's grid takes: python -m benchmarks.classes.grid"""

import argparse
import re
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import in_installation, percentile_95, print_table, signed_in
from benchmarks.live_site import add_modes_option
from tests.provider import Provider, content
from tests.services import Postgres
from tests.visits import count_queries

VISITS = 40
# Pupils, items, and criteria in each item. The last is the most that a class and an assignment may hold.
SIZES = [(40, 10, 3), (40, 10, 7), (200, 20, 3)]


def time_grid(pupils: int, item_count: int, criteria_count: int) -> list[list[object]]:
    # Models can be imported only once Django is set up.
    from django.db import connection

    from cdp.connections.choices import ModelChoice
    from tests.classes.factories import approved_item, assign, make_class
    from tests.classes.marking.seeding import fill_assignment
    from tests.factories import scores
    from tests.seeding import connect, new_workspace

    workspace, teacher = new_workspace("maths")
    criteria = [f"Says why step {number} of the working is needed." for number in range(criteria_count)]
    with Provider(lambda body: content(scores(*[True] * criteria_count))) as provider:
        model = ModelChoice(connect(provider.url), "new-model")
        items = [
            approved_item(workspace, model, teacher, title=f"Rides {number}", criteria=criteria)
            for number in range(item_count)
        ]
    assignment = assign(make_class(workspace, teacher, [f"Pupil {n}" for n in range(pupils)]), items)
    fill_assignment(assignment, teacher)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")

    client, page = signed_in(teacher), assignment.get_absolute_url()
    [poll] = re.findall(r'hx-get="(.*?\?seen=\w+)"', client.get(page).text)
    visits = {
        "The page": lambda: client.get(page),
        "A poll with no news": lambda: client.get(poll, headers={"HX-Request": "true"}),
    }
    return [[pupils, item_count, criteria_count, name, *_time(visit)] for name, visit in visits.items()]


def _time(visit: Callable[[], Any]) -> list[object]:
    queries, seconds = count_queries(visit), []
    for _ in range(VISITS):
        started = time.perf_counter()
        visit()
        seconds.append(time.perf_counter() - started)
    return [f"{median(seconds) * 1000:.0f}", f"{percentile_95(seconds) * 1000:.0f}", queries]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, default=len(SIZES), help="how many of the sizes to time")
    add_modes_option(parser)
    options = parser.parse_args(argv)

    rows = []
    for mode in options.modes:
        for size in SIZES[: options.sizes]:
            with TemporaryDirectory() as folder, nullcontext() if mode == "SQLite" else Postgres() as server:
                timed = in_installation(
                    Path(folder), time_grid, *size, database_url=server.url if server else ""
                )
            rows += [[mode.split()[0], *row] for row in timed]
    print_table(
        ["Database", "Pupils", "Items", "Criteria", "Request", "Median ms", "p95 ms", "Queries"], rows
    )


if __name__ == "__main__":
    main()
