"""How long students wait, alone and as a crowd: on the built-in scorer, then on one-second model calls."""

import argparse
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from benchmarks.harness import print_table
from benchmarks.live_site import Creator, StandInProcess, add_modes_option, installation, tagged_sheet
from tests.visitor import Visitor

ALONE = 7
RESPONSES_A_STUDENT = 15
TURNS_WITH_A_REPLY = 3
# Workers load the text model meanwhile.
TYPING_SECONDS = 15
HTMX = {"HX-Request": "true"}


def take_turn(student: Visitor, page: str, seat: int, turn: int) -> float:
    """Sends a text that nobody else sends, and returns the wait for its reply, asking as the page does."""
    sent = time.monotonic()
    text = f"I shared {seat} credits among {turn} friends ref-N{seat}00{turn}"
    shown = student.submit(page, {"number": turn, "text": text}, headers=HTMX)
    while shown.status_code == 204 or "is thinking" in shown.text:
        time.sleep(shown.status_code == 204)
        shown = student.get(f"{page}?waiting", headers=HTMX).raise_for_status()
    assert text in shown.text and f'name="number" value="{turn + 1}"' in shown.text, "A turn was lost"
    return time.monotonic() - sent


def talk(student: Visitor, page: str, seat: int) -> list[float]:
    return [take_turn(student, page, seat, turn) for turn in range(1, TURNS_WITH_A_REPLY + 1)]


def new_link(creator: Creator, item: str, name: str = "Class") -> str:
    fields = {"name": name, "days": 1, "most_conversations": 500, "most_turns": 4}
    # The newest link is listed first.
    return re.findall(r"/s/[\w-]+/", creator.submit(f"{item}links/", fields).text)[0]


def sit_down(url: str, link: str) -> tuple[Visitor, str]:
    student = Visitor(url)
    [ticket] = re.findall(r'name="ticket" value="(.+?)"', student.get(link).text)
    return student, student.submit(link, {"ticket": ticket, "answer": "7"}).url.path


def lesson(creator: Creator, item: str, size: int, model: str = "") -> list[str]:
    """With a model, a run of the whole item begins just as the crowd does."""
    link = new_link(creator, item)
    seats = [sit_down(str(creator.base_url), link) for _ in range(size + ALONE)]
    time.sleep(TYPING_SECONDS)
    alone = [wait for seat in range(ALONE) for wait in talk(*seats.pop(), size + seat)]
    progress = creator.start_run(item, model)[1] if model else ""
    with ThreadPoolExecutor(size) as pool:
        crowd = [wait for waits in pool.map(talk, *zip(*seats, strict=True), range(size)) for wait in waits]
    creator.wait_for(progress)
    unscored = creator.get(f"{item}conversations/export/").text.count("unscored")
    figures = [f"{each:.1f} s" for each in (median(alone), median(crowd), quantiles(crowd, n=20)[-1])]
    return [*figures, f"{len(crowd)} of {size * TURNS_WITH_A_REPLY}", str(unscored)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100, help="in the crowd")
    add_modes_option(parser)
    options = parser.parse_args(argv)

    provider = StandInProcess()
    rows = []
    for mode in options.modes:
        with installation(mode) as creator, provider.serving("--latency 1"):
            item = creator.add_item(tagged_sheet(150))
            creator.wait_for(creator.start_run(item, "builtin")[1])
            rows.append([mode, "Built-in", *lesson(creator, item, options.students)])
            model = creator.connect(provider.url)
            item = creator.add_item(tagged_sheet(RESPONSES_A_STUDENT * options.students))
            rows.append([mode, "Stand-in", *lesson(creator, item, options.students, model)])
    headings = ["Installation", "Scorer", "Alone: median", "Crowd: median", "p95", "Answered", "Unscored"]
    print_table(headings, rows)


if __name__ == "__main__":
    main()
