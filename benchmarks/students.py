"""How long students wait when model calls take a second: alone, and as a crowd during a run."""

import argparse
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

from benchmarks.live_site import MODES, StandIn, Visitor, installation, tagged_sheet

CROWD, RUN_SIZE, TURNS_WITH_A_REPLY = 100, 1500, 3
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


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("provider", type=Path, help="the stand-in provider's script")
    provider = StandIn(parser.parse_args(argv).provider)
    print("| Installation | One student: median | Crowd: median | p95 | Turns answered | Unscored |")
    print("| --- " * 6 + "|")
    for mode in MODES:
        with installation(mode) as creator, provider.serving("--latency 1"):
            model, item = creator.connect(provider.url), creator.add_item(tagged_sheet(RUN_SIZE))
            fields = {"name": "Class", "days": 1, "most_conversations": 500, "most_turns": 4}
            [link] = re.findall(r"/s/[\w-]+/", creator.submit(f"{item}links/", fields).text)
            seats = [sit_down(str(creator.base_url), link) for _ in range(CROWD + 7)]
            # The time that students take to type, in which workers load the text model.
            time.sleep(15)
            alone = [wait for seat in range(7) for wait in talk(*seats.pop(), CROWD + seat)]
            _, progress = creator.start_run(item, model)
            with ThreadPoolExecutor(CROWD) as pool:
                talks = pool.map(talk, *zip(*seats, strict=True), range(CROWD))
                crowd = [wait for waits in talks for wait in waits]
            creator.wait_for(progress)
            unscored = creator.get(f"{item}conversations/export/").text.count("unscored")
            figures = [f"{each:.1f} s" for each in (median(alone), median(crowd), quantiles(crowd, n=20)[-1])]
            print(
                "|",
                " | ".join([mode, *figures, f"{len(crowd)} of {CROWD * TURNS_WITH_A_REPLY}", str(unscored)]),
                "|",
            )


if __name__ == "__main__":
    main()
