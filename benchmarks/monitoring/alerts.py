"""How often the live alert is right, and how often false: python -m benchmarks.monitoring.alerts"""

import argparse
from itertools import count

from benchmarks.harness import print_table
from tests.stats.falls import alerts, caught, even, leaning

ACCEPTANCE_RATES = (0.1, 0.2, 0.35, 0.5, 0.8)
HISTORY = 1000


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1000, help="the first; each figure takes the next")
    options = parser.parse_args(arguments)
    seeds = count(options.seed)

    rows = []
    for accepted in ACCEPTANCE_RATES:
        healthy = even(0.90, accepted)
        falls = [
            (even(0.65, accepted), 0),
            (even(0.65, accepted), HISTORY),
            (leaning(healthy, 0.65, lenient=True), HISTORY),
            (leaning(healthy, 0.65, lenient=False), HISTORY),
        ]
        row = [f"{accepted:.0%}"]
        for fallen, history in falls:
            row.append(f"{caught(healthy, fallen, history=history, runs=options.runs, seed=next(seeds)):.0%}")
        for true_mcc in (0.90, 0.85, 0.80):
            shown = alerts([(even(true_mcc, accepted), HISTORY)], options.runs, next(seeds))
            row.append(f"{shown.any(axis=1).mean():.0%} ({shown.mean():.1%})")
        rows.append(row)

    catches = ["Caught, from the start", "After 1,000 healthy labels", "Only lenient", "Only strict"]
    print_table(["Accepted", *catches, "False at 0.90", "At 0.85", "At 0.80"], rows)


if __name__ == "__main__":
    main()
