"""A run's figures in a teacher's words, for the results page and `cdp score` alike."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from cdp.stats import metrics
from cdp.stats.metrics import METRIC_NAMES, Estimate, estimate
from cdp.stats.readiness import FEWEST_PER_SIDE, meets, responses_to_settle
from scoring.models import Readiness
from scoring.results.tally import Tally

PAST = "past"


class Headline(NamedTuple):
    # A readiness, or "past" for a verdict that no longer describes its item.
    state: str
    sentence: str
    detail: str


class Mark(NamedTuple):
    """A figure against its target. `tone` is its badge's colour, if it has earned one."""

    words: str
    tone: str = ""


@dataclass(frozen=True)
class Statistic:
    name: str
    meaning: str
    estimate: Estimate
    count: str
    # The results filter that opens the responses behind it.
    shows: str
    target: float | None = None
    is_rate: bool = False
    lower_is_better: bool = False

    @property
    def passes(self) -> bool | None:
        """Whether it meets its target, taking no account of luck."""
        if self.target is None or self.estimate.value is None:
            return None
        return meets(self.estimate.value, self.target, lower_is_better=self.lower_is_better)

    def mark(self, verdict: str) -> Mark | None:
        """Its badge, which claims no more than the verdict: a readiness, "incomplete" or "past"."""
        if self.passes is None:
            return None
        if self.passes and verdict == Readiness.READY:
            return Mark("Target met", Readiness.READY)
        if not self.passes and verdict in (Readiness.READY, Readiness.NOT_READY):
            return Mark("Target missed", Readiness.NOT_READY)
        return Mark(f"{'On' if self.passes else 'Off'} target {'then' if verdict == PAST else 'so far'}")


def headline(tally: Tally, *, holds: bool = True) -> Headline:
    readiness = Readiness(tally.readiness.state)
    sentence, detail = _explain(tally)
    if holds:
        return Headline(readiness, f"{readiness.label}: {sentence}", detail)
    return Headline(PAST, f"Was {readiness.label.lower()}: {sentence}", detail)


def marked_figures(tally: Tally, *, holds: bool = True) -> list[tuple[Statistic, Mark | None]]:
    verdict: str = "incomplete" if tally.unscored else tally.readiness.state
    return [(figure, figure.mark(verdict if holds else PAST)) for figure in figures(tally)]


def _explain(tally: Tally) -> tuple[str, str]:
    """The headline's sentence, and the detail under it."""
    confusion = tally.confusion
    readiness = tally.readiness

    if tally.unscored:
        return (
            f"only {tally.scored:,} of {tally.total:,} responses were scored",
            "The figures leave the others out, so they cannot be relied on yet.",
        )
    if not confusion.correct or not confusion.others:
        missing = "partial or incorrect" if confusion.correct else "correct"
        return f"no response is labelled {missing}", "Agreement can be measured only with both kinds."

    chances = (
        f"With {tally.run.scorer_name}, the chance that agreement is really high enough is "
        f"{_chance(readiness.mcc_chance)}, and that wrong acceptances are really rare enough, "
        f"{_chance(readiness.fpr_chance)}. Ready needs 80% for both."
    )
    if readiness.state == "ready":
        agreed = confusion.tp + confusion.tn
        return f"{tally.run.scorer_name} agreed with {agreed:,} of {confusion.total:,} labels", chances
    if readiness.state == "not_ready":
        return _main_fault(tally), chances
    if readiness.too_few:
        return (
            "there are too few responses to tell",
            f"It takes at least {FEWEST_PER_SIDE} correct responses and {FEWEST_PER_SIDE} others; "
            f"this run has {confusion.correct} and {confusion.others}.",
        )

    detail = f"{_main_fault(tally).capitalize()}. {chances}"
    if more := responses_to_settle(confusion, tally.run.targets):
        return f"about {more:,} more responses would settle it", detail
    return "the result sits on the target, so improve the criteria", detail


def _main_fault(tally: Tally) -> str:
    confusion = tally.confusion
    partial = tally.among_partial.fp
    accepted = [(partial, "partly correct"), (confusion.fp - partial, "incorrect")]
    faults = [(confusion.fp, accepted, "accepted"), (confusion.fn, [(confusion.fn, "correct")], "rejected")]

    phrases = []
    for total, kinds, verb in sorted(faults, key=lambda fault: -fault[0]):
        if total:
            counts = " and ".join(f"{count:,} {kind}" for count, kind in kinds if count)
            phrases.append(f"{counts} {'response was' if total == 1 else 'responses were'} {verb}")
    return ", and ".join(phrases) or "there are too few responses to show it"


def _chance(share: float) -> str:
    if share > 0.99:
        return "over 99%"
    if share < 0.01:
        return "under 1%"
    # Rounded down, so that 79.6% never reads as the 80% that it missed.
    return f"{int(round(share * 100, 6))}%"


def figures(tally: Tally) -> list[Statistic]:
    cells = tally.confusion
    partial = tally.among_partial
    targets = tally.run.targets
    responses = f"{cells.total:,} responses"
    return [
        Statistic(
            METRIC_NAMES["mcc"],
            "How closely the scorer follows the labels: 1 is perfect, 0 is guessing.",
            estimate(metrics.mcc, cells),
            responses,
            "disagreements",
            targets.mcc,
        ),
        Statistic(
            METRIC_NAMES["fpr"],
            "Not correct, yet accepted. Such a student's conversation would end too early.",
            estimate(metrics.fpr, cells),
            f"{cells.fp:,} of {cells.others:,}",
            "fp",
            targets.fpr,
            is_rate=True,
            lower_is_better=True,
        ),
        Statistic(
            METRIC_NAMES["kappa"],
            "Agreement beyond chance, on the scale used to compare two human markers.",
            estimate(metrics.kappa, cells),
            responses,
            "disagreements",
            targets.kappa,
        ),
        Statistic(
            METRIC_NAMES["fnr"],
            "Correct, yet rejected. Such a student would be asked more than they need.",
            estimate(metrics.fnr, cells),
            f"{cells.fn:,} of {cells.correct:,}",
            "fn",
            is_rate=True,
        ),
        Statistic(
            "Partial ones accepted",
            "Wrong acceptances among the near misses alone, where vague criteria show first.",
            estimate(metrics.fpr, partial),
            f"{partial.fp:,} of {partial.others:,}",
            "partial-accepted",
            is_rate=True,
        ),
        Statistic(
            METRIC_NAMES["accuracy"],
            "The share of all verdicts that match their label.",
            estimate(metrics.accuracy, cells),
            f"{cells.tp + cells.tn:,} of {cells.total:,}",
            "agreements",
            is_rate=True,
        ),
    ]


def criteria_alone(tally: Tally) -> dict[str, Estimate] | None:
    """The figures with no help from labels, from a scorer that gives them."""
    if not tally.run.engine.gives_criteria_alone:
        return None
    return {name: estimate(metric, tally.by_criteria_alone) for name, metric in metrics.METRICS.items()}


def describe(tally: Tally, *, holds: bool) -> dict[str, Any]:
    """What the templates for a run's totals need. Only a verdict that still `holds` gets its colour."""
    return {
        "tally": tally,
        "headline": headline(tally, holds=holds),
        "figures": marked_figures(tally, holds=holds),
        "alone": criteria_alone(tally),
    }
