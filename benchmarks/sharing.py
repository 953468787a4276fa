"""One computer shared: a crowd on the built-in scorer, a large run, and another workspace's small one."""

import argparse
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from benchmarks.harness import in_installation, percentile_95, print_table
from benchmarks.students import HTMX, sit_down
from tests.processes import running, site_url
from tests.services import wait_until
from tests.visitor import Visitor

if TYPE_CHECKING:
    from cdp.jobs.models import Job
    from items.models import Item

SMALL_RUN = 150
MOST_TURNS = 3
LONGEST_WAIT_SECONDS = 900
HEADINGS = [
    "Students",
    "Large run",
    "Wait: median",
    "p95",
    "Scored at once",
    "Scored in the end",
    "Small run",
    "Large run under way throughout",
]


def _item_in_own_workspace(name: str, rows: int) -> "Item":
    """Each has texts of its own, so that none finds another's embeddings in memory."""
    # Models can be imported only once Django is set up.
    from datasets.models import Origin
    from datasets.responses import add_responses
    from tests.factories import make_item
    from tests.seeding import new_workspace
    from tests.writing import labelled_responses

    workspace, owner = new_workspace(name)
    item = make_item(workspace)
    add_responses(item, labelled_responses(random.Random(name), rows), origin=Origin.IMPORTED, by=owner)
    # The duplicate check would embed the texts before the run that is timed.
    item.jobs.all().delete()
    item.refresh_from_db()
    return item


def _start_run(item: "Item") -> "Job":
    from cdp.connections.choices import ModelChoice
    from scoring.runs import start_run

    return start_run(item, ModelChoice(), by=None).job


def _has_state(job: "Job", state: str) -> bool:
    job.refresh_from_db()
    return job.state == state


def _talk(student: Visitor, page: str, seat: int) -> list[float]:
    """The wait for each reply. The student writes the next turn at once, until the conversation is over."""
    from tests.writing import paragraph

    dice = random.Random(seat)
    waits = []
    for number in range(1, MOST_TURNS + 1):
        sent = time.monotonic()
        shown = student.submit(page, {"number": number, "text": paragraph(dice)}, headers=HTMX)
        while shown.status_code == 204 or "is thinking" in shown.text:
            time.sleep(shown.status_code == 204)
            shown = student.get(f"{page}?waiting", headers=HTMX).raise_for_status()
        waits.append(time.monotonic() - sent)
        if f'name="number" value="{number + 1}"' not in shown.text:
            break
    return waits


def _measure(students: int, rows: int) -> list[object]:
    from cdp.accounts.models import User
    from proctor.links import make_link
    from proctor.models import Turn

    taught = _item_in_own_workspace("class", SMALL_RUN)
    large = _item_in_own_workspace("large", rows)
    small = _item_in_own_workspace("small", SMALL_RUN)

    with running("serve", "--port", 0) as server:
        tested = _start_run(taught)
        wait_until(lambda: _has_state(tested, "done"), LONGEST_WAIT_SECONDS)
        teacher = User.objects.earliest("pk")
        link = make_link(
            taught, name="Class", days=1, most_turns=MOST_TURNS, most_conversations=students, by=teacher
        )
        seats = [sit_down(site_url(server), link.get_absolute_url()) for _ in range(students)]
        large_job = _start_run(large)
        wait_until(lambda: _has_state(large_job, "running"))

        with ThreadPoolExecutor(students) as pool:
            talks = pool.map(_talk, *zip(*seats, strict=True), range(students))
            # The small run starts once the whole crowd has sent a turn.
            wait_until(lambda: Turn.objects.count() >= students, LONGEST_WAIT_SECONDS)
            small_job = _start_run(small)
            waits = [wait for each in talks for wait in each]
        wait_until(lambda: _has_state(small_job, "done"), LONGEST_WAIT_SECONDS)
        was_under_way = _has_state(large_job, "running")

        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while Turn.objects.filter(verdicts__isnull=True).exists() and time.monotonic() < deadline:
            time.sleep(1)

    scored = Turn.objects.filter(verdicts__isnull=False)
    return [
        students,
        f"{rows:,} rows",
        f"{median(waits):.1f} s",
        f"{percentile_95(waits):.1f} s",
        f"{scored.filter(late_tries=0).count()} of {len(waits)}",
        f"{scored.count()} of {len(waits)}",
        f"{small_job.seconds:.1f} s",
        "Yes" if was_under_way else "No",
    ]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--rows", type=int, default=15_000, help="in the large run")
    options = parser.parse_args(argv)
    with TemporaryDirectory() as folder:
        row = in_installation(Path(folder), _measure, options.students, options.rows)
    print_table(HEADINGS, [row])


if __name__ == "__main__":
    main()
