"""A crowd on an assignment, beside the same crowd on a plain link: python -m benchmarks.classes.pupils"""

import argparse
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date, timedelta
from statistics import median

from benchmarks.harness import percentile_95, print_table
from benchmarks.live_site import Creator, StandInProcess, add_modes_option, installation, tagged_sheet
from benchmarks.students import HTMX, new_link, sit_down, talk
from tests.visitor import Visitor

PLAIN, ASSIGNMENT = "A plain link", "An assignment"
# So that neither gains by going first.
ORDER = (PLAIN, ASSIGNMENT, ASSIGNMENT, PLAIN)
POLL_SECONDS = 5

Seat = tuple[Visitor, str]


def approved_item(creator: Creator, model: str) -> str:
    item = creator.add_item(tagged_sheet(9))
    run, progress = creator.start_run(item, model)
    creator.wait_for(progress)
    creator.submit(f"{item}approval/", {"run": _id_in(run), "reason": "For a benchmark"})
    return item


def seat_a_class(teacher: Creator, item: str, name: str, size: int) -> tuple[list[Seat], str]:
    """Returns each pupil at their first question, and the path of the assignment's grid."""
    made = teacher.submit("/workspaces/1/classes/", {"name": name, "pupils": size})
    school_class = f"/classes/{_id_in(made.url.path)}/"
    closes_at = f"{date.today() + timedelta(days=2)}T12:00"
    page = teacher.submit(
        f"{school_class}set/", {"item": _id_in(item), "closes_at": closes_at, "time_zone": "UTC"}
    )
    link = re.findall(r"/a/[\w-]+/", page.text)[0]

    seats = []
    for code in re.findall(r'class="code">(.+?)<', teacher.get(f"{school_class}slips/").text):
        pupil = Visitor(str(teacher.base_url))
        start = re.findall(rf"{link}\d+/1/", pupil.submit(link, {"code": code}).text)[0]
        [ticket] = re.findall(r'name="ticket" value="(.+?)"', pupil.get(start).text)
        pupil.submit(start, {"ticket": ticket, "answer": "7"})
        seats.append((pupil, start))
    return seats, f"/assignments/{_id_in(page.url.path)}/"


def lesson(teacher: Creator, item: str, way: str, number: int, size: int) -> list[float]:
    """Every wait for a reply. An assignment's teacher watches its grid meanwhile."""
    if way == ASSIGNMENT:
        seats, grid = seat_a_class(teacher, item, f"Class {number}", size)
    else:
        link = new_link(teacher, item, f"Link {number}")
        seats, grid = [sit_down(str(teacher.base_url), link) for _ in range(size)], ""
    time.sleep(1)

    with ThreadPoolExecutor(size) as pool:
        talks = [pool.submit(talk, *seat, number * size + place) for place, seat in enumerate(seats)]
        while wait(talks, timeout=POLL_SECONDS).not_done:
            if grid:
                teacher.get(grid, headers=HTMX).raise_for_status()
    return [seconds for each in talks for seconds in each.result()]


def _id_in(path: str) -> str:
    return re.findall(r"\d+", path)[0]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pupils", type=int, default=100, help="in the crowd")
    add_modes_option(parser)
    options = parser.parse_args(argv)

    provider = StandInProcess()
    for mode in options.modes:
        rows = []
        with installation(mode) as teacher, provider.serving("--latency 1"):
            item = approved_item(teacher, teacher.connect(provider.url))
            for number, way in enumerate(ORDER):
                waits = lesson(teacher, item, way, number, options.pupils)
                rows.append(
                    [mode, way, f"{median(waits):.1f} s", f"{percentile_95(waits):.1f} s", len(waits)]
                )
            print_table(["Installation", "Way in", "Median", "p95", "Turns answered"], rows)


if __name__ == "__main__":
    main()
