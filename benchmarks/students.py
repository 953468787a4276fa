"""How long students wait, alone and as a crowd: on the built-in scorer, then on one-second model calls."""

import argparse
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from benchmarks.harness import print_table
from benchmarks.live_site import MODES, Creator, StandInProcess, installation, tagged_sheet
from tests.visitor import Visitor

ALONE, CROWD, RUN_SIZE, TURNS_WITH_A_REPLY = 7, 100, 1500, 3
HTMX = {"HX-Request": "true"}


def talk(student: Visitor, page: str, seat: int) -> list[float]:
    """The wait for each reply, asking as the page does."""
    waits = []
    for turn in range(1, TURNS_WITH_A_REPLY + 1):
        sent = time.monotonic()
        text = f"I shared {seat} credits among {turn} friends ref-N{seat}00{turn}"
        shown = student.submit(page, {"number": turn, "text": text}, headers=HTMX)
        while shown.status_code == 204 or "is thinking" in shown.text:
            time.sleep(shown.status_code == 204)
            shown = student.get(f"{page}?waiting", headers=HTMX).raise_for_status()
        waits.append(time.monotonic() - sent)
        assert text in shown.text and f'name="number" value="{turn + 1}"' in shown.text, "A turn was lost"
    return waits


def sit_down(url: str, link: str) -> tuple[Visitor, str]:
    student = Visitor(url)
    [ticket] = re.findall(r'name="ticket" value="(.+?)"', student.get(link).text)
    return student, student.submit(link, {"ticket": ticket, "answer": "7"}).url.path


def lesson(creator: Creator, item: str, model: str = "") -> list[str]:
    """With a model, a run of the whole item begins just as the crowd does."""
    fields = {"name": "Class", "days": 1, "most_conversations": 500, "most_turns": 4}
    [link] = re.findall(r"/s/[\w-]+/", creator.submit(f"{item}links/", fields).text)
    seats = [sit_down(str(creator.base_url), link) for _ in range(CROWD + ALONE)]
    # The time that students take to type, in which workers load the text model.
    time.sleep(15)
    alone = [wait for seat in range(ALONE) for wait in talk(*seats.pop(), CROWD + seat)]
    progress = creator.start_run(item, model)[1] if model else ""
    with ThreadPoolExecutor(CROWD) as pool:
        crowd = [wait for waits in pool.map(talk, *zip(*seats, strict=True), range(CROWD)) for wait in waits]
    creator.wait_for(progress)
    unscored = creator.get(f"{item}conversations/export/").text.count("unscored")
    figures = [f"{each:.1f} s" for each in (median(alone), median(crowd), quantiles(crowd, n=20)[-1])]
    return [*figures, f"{len(crowd)} of {CROWD * TURNS_WITH_A_REPLY}", str(unscored)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args(argv)
    provider = StandInProcess()
    rows = []
    for mode in MODES:
        with installation(mode) as creator, provider.serving("--latency 1"):
            item = creator.add_item(tagged_sheet(150))
            creator.wait_for(creator.start_run(item, "builtin")[1])
            rows.append([mode, "Built-in", *lesson(creator, item)])
            model, item = creator.connect(provider.url), creator.add_item(tagged_sheet(RUN_SIZE))
            rows.append([mode, "Stand-in", *lesson(creator, item, model)])
    headings = ["Installation", "Scorer", "Alone: median", "Crowd: median", "p95", "Answered", "Unscored"]
    print_table(headings, rows)


if __name__ == "__main__":
    main()
