"""Runs against a slow, limited or faulty stand-in provider, beside the bare SDK and Inspect AI.

Each cell is the median over the seeds of: seconds from the first request to the last reply, requests
sent, and responses scored rightly. The stand-in judges nothing, so none of this measures a model.
"""

import argparse
import csv
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.live_site import MODES, Creator, StandInProcess, installation, tagged_sheet

WORK = [
    (150, "--latency 1"),
    (150, "--latency 1 --stalls 0.02"),
    (150, "--latency 1 --rpm 600"),
    (150, "--latency 0.2 --faults 0.2"),
    (1500, ""),
]
Trial = Callable[[StandInProcess, int, str], list[float]]


def cdp_trial(
    creator: Creator, items: dict[int, str], provider: StandInProcess, count: int, options: str
) -> list[float]:
    # A new address each time, so that nothing learnt about the provider's limits carries over.
    with provider.serving():
        model = creator.connect(provider.url)
    with provider.serving(options):
        clicked = time.monotonic()
        run, progress = creator.start_run(items[count], model)
        creator.wait_for(progress)
        stored, stats = time.monotonic() - clicked, provider.stats()
    rows = csv.DictReader(creator.get(f"{run}export/").content.decode("utf-8-sig").splitlines())
    right = sum(row["verdict"] == ("accepted" if row["label"] == "correct" else "rejected") for row in rows)
    return [stats["span_s"], stats["requests"], right, stored]


def peer_trial(python: str, peer: str, provider: StandInProcess, count: int, options: str) -> list[float]:
    command = [python, str(Path(__file__).with_name("peers.py")), peer, provider.url]
    with provider.serving(options):
        done = subprocess.run(command, input=tagged_sheet(count), capture_output=True, text=True, check=True)
        stats = provider.stats()
    return [stats["span_s"], stats["requests"], int(done.stdout.split()[-1])]


def measure(name: str, trial: Trial, seeds: int) -> None:
    cells = []
    for count, options in WORK:
        trials = [trial(StandInProcess(), count, f"{options} --seed {seed}") for seed in range(seeds)]
        seconds, requests, right, *stored = map(median, zip(*trials, strict=True))
        from_click = f" ({stored[0]:.1f} s from the click)" if stored else ""
        cells.append(f"{seconds:.1f} s{from_click}, {requests:.0f} requests, {right:.0f} right")
    print("|", " | ".join([name, *cells]), "|", flush=True)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", metavar="PYTHON", help="a Python that has inspect-ai and openai")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args(argv)
    print("| Client |", " | ".join(f"{count:,} responses {flags}" for count, flags in WORK), "|")
    print("| --- " * (len(WORK) + 1) + "|")
    for mode in MODES:
        with installation(mode) as creator:
            items = {count: creator.add_item(tagged_sheet(count)) for count in dict(WORK)}
            measure(f"CDP on {mode}", partial(cdp_trial, creator, items), options.seeds)
    measure("Bare SDK", partial(peer_trial, sys.executable, "sdk"), options.seeds)
    if options.inspect:
        measure("Inspect AI", partial(peer_trial, options.inspect, "inspect"), options.seeds)


if __name__ == "__main__":
    main()
