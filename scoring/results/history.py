"""Each criteria version's last run, laid out for a chart."""

from collections.abc import Iterable
from typing import NamedTuple

from cdp.stats.metrics import METRIC_NAMES, Estimate
from cdp.stats.readiness import Targets
from scoring.models import Run

MOST_SHOWN = 14


class Point(NamedTuple):
    run: Run
    # Across the chart, from 0 to 1.
    x: float
    previous: "Point | None"

    @property
    def changes(self) -> list[str]:
        """What else changed since the point before, so that the step is not the criteria's doing alone."""
        earlier = self.previous.run if self.previous else self.run
        changed = {
            "data": earlier.data_key != self.run.data_key,
            "model": earlier.scorer_name != self.run.scorer_name,
        }
        return [name for name, differs in changed.items() if differs]


def last_run_of_each_version(runs: Iterable[Run]) -> list[Run]:
    by_version = {
        run.version_id: run
        for run in sorted(runs, key=lambda run: run.pk)
        if run.readiness and not run.unscored
    }
    return [by_version[version] for version in sorted(by_version)]


def history(runs: Iterable[Run]) -> list[Point]:
    shown = last_run_of_each_version(runs)[-MOST_SHOWN:]
    points: list[Point] = []
    for index, run in enumerate(shown):
        points.append(Point(run, 0.1 + 0.9 * (index + 0.5) / len(shown), points[-1] if points else None))
    return points


def charts(points: list[Point], targets: Targets) -> list[tuple[str, float, list[tuple]]]:
    """Each chart's title, target and series. Each step also holds the one before, to draw a line."""
    found = []
    for name in ("mcc", "fpr"):
        steps = [(point.x, getattr(point.run.confusion, name)) for point in points]
        series = [(*step, *before) for step, before in zip(steps, [(0, Estimate()), *steps], strict=False)]
        found.append((METRIC_NAMES[name], getattr(targets, name), series))
    return found
