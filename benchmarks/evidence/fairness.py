"""How often a fair scorer is flagged, and an unfair one caught: python -m benchmarks.evidence.fairness"""

import argparse

import numpy as np

from benchmarks.harness import print_table
from tests.stats.fair_scorers import ELEVEN, FOUR, TWENTY, TWO, Simulated, simulate

SIZES = (150, 600, 2000)
# Wrong rejections and wrong acceptances: a usual scorer, a poor one and a strict one.
ERROR_RATES = ((0.1, 0.05), (0.2, 0.2), (0.25, 0.03))


def false_alarms(simulated: Simulated, runs: int) -> np.ndarray:
    """The shares of runs with any group flagged, and with any group's mean difference past 0.10."""
    outcomes = [
        (any(each.is_flagged for each in groups), any(each.smd_is_outside for each in groups))
        for groups in simulate(simulated, runs)
    ]
    return np.mean(outcomes, axis=0)


def power(simulated: Simulated, runs: int) -> float:
    unfair = ("0", str(len(simulated.headings[0]) - 1))
    caught = [
        any(each.is_flagged and (each.name, each.value) == unfair for each in groups)
        for groups in simulate(simulated, runs)
    ]
    return float(np.mean(caught))


def main(runs: int) -> None:
    rows = []
    bare = []
    for headings in (TWO, FOUR, ELEVEN, TWENTY):
        shares = np.array(
            [
                [false_alarms(Simulated(size, headings, *rates), runs) for rates in ERROR_RATES]
                for size in SIZES
            ]
        )
        rows.append([sum(map(len, headings)), *(f"{each:.1%}" for each in shares[:, :, 0].max(axis=1))])
        bare += list(shares[:, :, 1].ravel())
    print_table(["Groups", *(f"{size:,} responses" for size in SIZES)], rows)
    print(f"The 0.10 limit alone flags {min(bare):.0%} to {max(bare):.0%}; median {np.median(bare):.0%}.\n")

    rows = [
        [
            f"{rate:.0%}, in {headings[0][-1]:.0%} of students",
            *(f"{power(Simulated(size, headings, unfair_fnr=rate), runs):.0%}" for size in SIZES),
        ]
        for headings in (TWO, FOUR)
        for rate in (0.2, 0.3, 0.5)
    ]
    print_table(["Wrongly rejected, against 10%", *(f"{size:,} responses" for size in SIZES)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    main(parser.parse_args().runs)
