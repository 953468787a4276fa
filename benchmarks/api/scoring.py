"""What the API adds to a model's reply, and what becomes of a crowd of callers."""

import argparse
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

from benchmarks.harness import percentile_95, print_table
from benchmarks.live_site import Creator, StandInProcess, add_modes_option, installation, tagged_sheet
from tests.visitor import Visitor

# Fixed, so that whatever varies is the server's doing.
STEADY = "--latency 0.1 --sigma 0"
CROWDED = "--latency 1"
WARM_UP_CALLS = 5
CALLS_A_CALLER = 3


class Platform(Visitor):
    """A program with a token, and an approved item to score with."""

    def __init__(self, url: str, token: str, item: str) -> None:
        super().__init__(url)
        self.headers["Authorization"] = f"Bearer {token}"
        self.item = f"/api/v1{item}"

    def score(self, number: int) -> dict[str, Any]:
        """Sends a text of its own, with a key, that the stand-in accepts if the number is even."""
        body = {"initial_answer": "7", "explanation": f"I shared them out ref-{'YN'[number % 2]}{number}"}
        reply = self.post(f"{self.item}score", json=body, headers={"Idempotency-Key": str(number)})
        return reply.json()

    def stored(self) -> int:
        return self.get(f"{self.item}conversations").json()["count"]


def is_right(result: dict[str, Any], number: int) -> bool:
    quotes = {verdict["quote"] for verdict in result.get("verdicts", [])}
    return result.get("complete") is (number % 2 == 0) and quotes == {f"ref-{'YN'[number % 2]}{number}"}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def set_up(creator: Creator, provider: StandInProcess) -> Callable[[], Platform]:
    """Approves an item on the stand-in, and returns what makes a caller for it."""
    model = creator.connect(provider.url)
    item = creator.add_item(tagged_sheet(6))
    run, progress = creator.start_run(item, model)
    creator.wait_for(progress)
    creator.submit(f"{item}approval/", {"run": run.split("/")[-2], "reason": "For a benchmark"})

    page = creator.submit("/tokens/", {"name": "Benchmark", "scoring_only": "on"}).text
    [token] = re.findall(r"cdp_[0-9a-f]{20,}", page)
    return partial(Platform, str(creator.base_url), token, item)


def added_seconds(platform: Platform, provider: StandInProcess, numbers: range) -> list[float]:
    """Each call's time, less the median time of asking the stand-in directly."""
    question = {"model": "stand-in", "messages": [{"role": "user", "content": "ref-Y1"}]}
    with Visitor(provider.url) as direct:
        bare = median(timed(partial(direct.post, "/chat/completions", json=question))[0] for _ in range(9))

    added = []
    for number in numbers:
        seconds, result = timed(partial(platform.score, number))
        assert is_right(result, number), result
        added.append(seconds - bare)
    return added[WARM_UP_CALLS:]


def take_turns(platform: Platform, first: int) -> list[tuple[float, bool]]:
    """Scores a few responses, then sends each again. Gives each one's wait, and whether it was right."""
    numbers = range(first, first + CALLS_A_CALLER)
    answers = {number: timed(partial(platform.score, number)) for number in numbers}
    return [
        (seconds, is_right(result, number) and platform.score(number) == result)
        for number, (seconds, result) in answers.items()
    ]


def crowd(creator: Creator, platforms: list[Platform], provider: StandInProcess) -> list[str]:
    """All call at once, while a creator keeps opening a page."""
    stored_before = platforms[0].stored()
    page_waits = []
    with ThreadPoolExecutor(len(platforms)) as pool:
        callers = [pool.submit(take_turns, each, 10**6 + 10 * seat) for seat, each in enumerate(platforms)]
        while not all(caller.done() for caller in callers):
            page_waits.append(timed(lambda: creator.get("/workspaces/1/").raise_for_status())[0])
            time.sleep(0.1)

    waits, right = zip(*(call for caller in callers for call in caller.result()), strict=True)
    return [
        f"{sum(right)} of {len(right)}",
        str(platforms[0].stored() - stored_before),
        str(provider.stats()["requests"]),
        f"{median(waits):.1f} s, {percentile_95(waits):.1f} s",
        f"{max(page_waits):.1f} s",
    ]


def in_milliseconds(seconds: list[float]) -> str:
    return f"{1000 * median(seconds):.0f} ms, {1000 * percentile_95(seconds):.0f} ms"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100, help="one after another")
    parser.add_argument("--callers", type=int, default=100, help="in the crowd")
    add_modes_option(parser)
    options = parser.parse_args(argv)
    calls = options.calls + WARM_UP_CALLS

    provider = StandInProcess()
    alone, crowds = [], []
    for mode in options.modes:
        with installation(mode) as creator:
            with provider.serving():
                new_platform = set_up(creator, provider)
                instant = added_seconds(new_platform(), provider, range(calls))
            with provider.serving(STEADY):
                steady = added_seconds(new_platform(), provider, range(calls, 2 * calls))
            alone.append([mode, in_milliseconds(steady), in_milliseconds(instant)])

            with provider.serving(CROWDED):
                platforms = [new_platform() for _ in range(options.callers)]
                crowds.append([mode, *crowd(creator, platforms, provider)])

    print_table(["Installation", "Added to a 0.1 s reply: median, p95", "To an instant one"], alone)
    print_table(["Installation", "Right", "Stored", "Calls", "Wait: median, p95", "Slowest page"], crowds)


if __name__ == "__main__":
    main()
