"""Time every page, export and common click at the usual size and at multiples of it, then a crowd.

python -m benchmarks.pages [--scales 1 10 100] [--creators 50] [--keep FOLDER]
python -m benchmarks.pages --scales 100 --creators 0 --database sqlite --only "erase_*" "click: *"
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from django.db import connection

from benchmarks.crowd import report_crowd
from benchmarks.harness import in_installation, percentile_95, print_table, signed_in
from tests.provider import Provider
from tests.services import Postgres
from tests.visits import clicks, count_queries, page_urls

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    queries: int

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} | {self.cpu_seconds * 1000:,.0f} | {self.queries}"


def time_pages(scale: int, record: Path, visits: int, only: list[str]) -> dict[str, Timing]:
    # Models can be imported only once Django is set up.
    from cdp.accounts.models import User
    from tests.factories import scores_by_keyword
    from tests.seeding import Size, connect, seed

    if not record.exists():
        with Provider(scores_by_keyword) as provider:
            record.write_text(json.dumps(seed("maths", Size().times(scale), connect(provider.url))))
    arguments = json.loads(record.read_text())
    client = signed_in(User.objects.get(pk=arguments["user_id"]))
    if connection.vendor == "postgresql":
        # A live database has had time to gather its statistics.
        connection.cursor().execute("VACUUM ANALYZE")

    pages = {name: partial(client.get, url) for name, url in page_urls(arguments).items()}
    return {
        name: _time(visit, 1 if name.startswith("export") else visits)
        for name, visit in (pages | clicks(client, arguments)).items()
        if any(fnmatch(name, pattern) for pattern in only)
    }


def _time(visit: Callable[[], Any], visits: int) -> Timing:
    count, seconds, cpu_seconds = count_queries(visit), [], []
    for _ in range(visits):
        started, cpu_started = time.perf_counter(), time.thread_time()
        visit()
        seconds.append(time.perf_counter() - started)
        cpu_seconds.append(time.thread_time() - cpu_started)
    return Timing(percentile_95(seconds), percentile_95(cpu_seconds), count)


def report_pages(folder: Path, database: str, scales: list[int], visits: int, only: list[str]) -> None:
    columns = []
    headings = [f"Page, on {DATABASES[database]}"]
    for scale in scales:
        site = folder / f"times-{scale}"
        with Postgres() if database == "postgresql" else nullcontext() as postgres:
            url = postgres.url if postgres else ""
            columns.append(
                in_installation(site, time_pages, scale, site / "seed.json", visits, only, database_url=url)
            )
        headings += [f"{scale}x: p95 ms", "CPU ms", "Queries"]
    print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time every page and export.")
    parser.add_argument("--scales", type=int, nargs="*", default=[1, 10, 100], help="times the usual size")
    parser.add_argument("--visits", type=int, default=20, help="to each page; an export is timed once")
    parser.add_argument("--creators", type=int, default=50, help="at once on PostgreSQL; 0 skips this")
    parser.add_argument("--keep", type=Path, help="a folder in which seeded SQLite files are kept and reused")
    parser.add_argument("--database", choices=DATABASES, help="time the pages on this one alone")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PAGE", help="names, with * for any text")
    options = parser.parse_args(argv)

    with TemporaryDirectory(prefix="cdp-benchmark-") as scratch:
        folders = {"sqlite": options.keep or Path(scratch), "postgresql": Path(scratch) / "postgresql"}
        for database, folder in folders.items():
            if options.scales and options.database in (None, database):
                report_pages(folder, database, options.scales, options.visits, options.only)
        if options.creators:
            report_crowd(Path(scratch) / "crowd", options.creators)


if __name__ == "__main__":
    main()
