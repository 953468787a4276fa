"""Time every page and export at the usual size and at multiples of it, then many creators at once.

python -m benchmarks.pages [--scales 1 10 100] [--creators 50] [--keep FOLDER]
"""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.crowd import report_crowd
from benchmarks.harness import in_installation, percentile_95, print_table, signed_in
from benchmarks.visits import count_queries, page_urls
from tests.provider import Provider


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    queries: int

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} | {self.cpu_seconds * 1000:,.0f} | {self.queries}"


def time_pages(scale: int, record: Path, visits: int) -> dict[str, Timing]:
    # Models can be imported only once Django is set up.
    from benchmarks.seeding import Size, connect, seed
    from cdp.accounts.models import User
    from tests.factories import scores_by_keyword

    if not record.exists():
        with Provider(scores_by_keyword) as provider:
            record.write_text(json.dumps(seed("maths", Size().times(scale), connect(provider.url))))
    arguments = json.loads(record.read_text())
    client, timings = signed_in(User.objects.get(pk=arguments["user_id"])), {}
    for name, url in page_urls(arguments).items():
        queries, seconds, cpu_seconds = count_queries(client, url), [], []
        for _ in range(1 if name.startswith("export") else visits):
            started, cpu_started = time.perf_counter(), time.thread_time()
            client.get(url)
            seconds.append(time.perf_counter() - started)
            cpu_seconds.append(time.thread_time() - cpu_started)
        timings[name] = Timing(percentile_95(seconds), percentile_95(cpu_seconds), queries)
    return timings


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time every page and export.")
    parser.add_argument("--scales", type=int, nargs="*", default=[1, 10, 100], help="times the usual size")
    parser.add_argument("--visits", type=int, default=20, help="to each page; an export is timed once")
    parser.add_argument("--creators", type=int, default=50, help="at once on PostgreSQL; 0 skips this")
    parser.add_argument("--keep", type=Path, help="a folder in which seeded databases are kept and reused")
    options = parser.parse_args(argv)
    with TemporaryDirectory(prefix="cdp-benchmark-") as scratch:
        columns, headings = [], ["Page"]
        for scale in options.scales:
            folder = (options.keep or Path(scratch)) / f"times-{scale}"
            columns.append(in_installation(folder, time_pages, scale, folder / "seed.json", options.visits))
            headings += [f"{scale}x: p95 ms", "CPU ms", "Queries"]
        if columns:
            print_table(headings, ([name, *(column[name] for column in columns)] for name in columns[0]))
        if options.creators:
            report_crowd(Path(scratch) / "crowd", options.creators)


if __name__ == "__main__":
    main()
