"""Runs against a slow, limited or faulty stand-in provider, beside the bare SDK and Inspect AI.

Each cell is the median over the seeds of: seconds from the first request to the last reply, requests
sent, and responses scored rightly. The stand-in judges nothing, so none of this measures a model.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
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


@dataclass(frozen=True)
class Work:
    responses: int
    options: str
    connection: str = "compatible"
    # The peers' prompts are too short to meet a token limit, and luck hardly moves a wait of minutes.
    is_limited_by_tokens: bool = False


WORK = {
    "latency": Work(150, "--latency 1"),
    "stalls": Work(150, "--latency 1 --stalls 0.02"),
    "requests": Work(150, "--latency 1 --rpm 600"),
    "faults": Work(150, "--latency 0.2 --faults 0.2"),
    "instant": Work(1500, ""),
    "overload": Work(150, "--latency 1 --outage 8"),
    "tokens": Work(150, AZURE_LIMIT, connection="azure", is_limited_by_tokens=True),
}
Trial = Callable[[Work, int], list[float]]


def cdp_trial(creator: Creator, items: dict[int, str], work: Work, seed: int) -> list[float]:
    # A new address each time, so that nothing learnt about the provider's limits carries over.
    provider = StandInProcess()
    with provider.serving():
        model = creator.connect(provider.url, work.connection)

    with provider.serving(f"{work.options} --seed {seed}"):
        clicked = time.monotonic()
        run, progress = creator.start_run(items[work.responses], model)
        creator.wait_for(progress)
        stored = time.monotonic() - clicked
        stats = provider.stats()

    rows = creator.sheet(f"{run}export/")
    assert len(rows) == work.responses
    right = sum(row["verdict"] == ("accepted" if row["label"] == "correct" else "rejected") for row in rows)
    assert stats["answered"] >= right, "Earlier verdicts were reused, so this did not time the calls"
    return [stats["span_s"], stats["requests"], right, stored]


def peer_trial(python: str, peer: str, work: Work, seed: int) -> list[float]:
    provider = StandInProcess()
    command = [python, str(Path(__file__).with_name("peers.py")), peer, provider.url]
    sheet = tagged_sheet(work.responses)
    with provider.serving(f"{work.options} --seed {seed}"):
        done = subprocess.run(command, input=sheet, capture_output=True, text=True, check=True)
        stats = provider.stats()
    return [stats["span_s"], stats["requests"], int(done.stdout.split()[-1])]


def measure(trial: Trial, work: Work, seeds: int) -> str:
    trials = [trial(work, seed) for seed in range(1 if work.is_limited_by_tokens else seeds)]
    seconds, requests, right, *stored = map(median, zip(*trials, strict=True))
    from_click = f" ({stored[0]:.1f} s from the click)" if stored else ""
    return f"{seconds:.1f} s{from_click}, {requests:.0f} requests, {right:.0f} right"


def cdp_column(mode: str, chosen: list[Work], seeds: int) -> list[str]:
    with installation(mode) as creator:
        sizes = sorted({work.responses for work in chosen})
        items = {size: creator.add_item(tagged_sheet(size)) for size in sizes}
        return [measure(partial(cdp_trial, creator, items), work, seeds) for work in chosen]


def peer_column(python: str, peer: str, chosen: list[Work], seeds: int) -> list[str]:
    trial = partial(peer_trial, python, peer)
    return ["" if work.is_limited_by_tokens else measure(trial, work, seeds) for work in chosen]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK), help="the rows to run")
    parser.add_argument("--seeds", type=int, default=5, help="how many; the row for tokens takes one")
    add_modes_option(parser)
    peers = parser.add_mutually_exclusive_group()
    peers.add_argument("--no-peers", action="store_true", help="time CDP alone")
    peers.add_argument("--inspect", metavar="PYTHON", help="a Python that has inspect-ai and openai")
    options = parser.parse_args(argv)
    chosen = [WORK[name] for name in options.only]

    columns = {"Work": [f"{work.responses:,} responses {work.options}".strip() for work in chosen]}
    for mode in options.modes:
        columns[f"CDP on {mode}"] = cdp_column(mode, chosen, options.seeds)
    if not options.no_peers:
        columns["Bare SDK"] = peer_column(sys.executable, "sdk", chosen, options.seeds)
    if options.inspect:
        columns["Inspect AI"] = peer_column(options.inspect, "inspect", chosen, options.seeds)
    print_table(list(columns), zip(*columns.values(), strict=True))


if __name__ == "__main__":
    main()
