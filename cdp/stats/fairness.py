"""Whether a scorer errs more on some groups of students than on the rest.

A fair scorer has the same chance of each kind of error in every group. It is flagged by chance in at most
5% of runs by the tests of errors, and 1% by those of means, however many groups there are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cdp.stats.checklist import smd_estimate, smd_value
from cdp.stats.metrics import Confusion, Estimate, Floats, estimate, fnr, fpr
from cdp.stats.paired import SIGNIFICANT, holm
from cdp.stats.readiness import meets

FEWEST_IN_GROUP = 10
LARGEST_GROUP_SMD = 0.10
SIGNIFICANT_SMD = 0.01
_TOO_FEW = Estimate(undefined_because=f"the group has fewer than {FEWEST_IN_GROUP} responses")


class GroupCounts(NamedTuple):
    """The students with one `value` under the heading `name`, and all the others who have a value there."""

    name: str
    value: str
    cells: Confusion
    rest: Confusion


class Errors(NamedTuple):
    """One kind of error in a group and in the rest: how many were made, of how many that could have been."""

    made: int
    of: int
    made_in_rest: int
    of_in_rest: int

    @property
    def can_be_compared(self) -> bool:
        return bool(self.of and self.of_in_rest)

    @property
    def is_higher(self) -> bool:
        return self.made * self.of_in_rest > self.made_in_rest * self.of

    def chances(self) -> Floats:
        """The chance of each count from 0 in the group, if errors fall at random (the hypergeometric)."""
        errors = self.made + self.made_in_rest
        fewest = max(0, errors - self.of_in_rest)
        counts = np.arange(fewest, min(errors, self.of) + 1, dtype=np.float64)
        ways = _log_choose(self.of, counts) + _log_choose(self.of_in_rest, errors - counts)
        weights = np.exp(ways - ways.max())
        return np.concatenate([np.zeros(fewest), weights / weights.sum()])

    def fisher_exact(self) -> float:
        """Fisher (1935), two-sided: the chance of any count that is no likelier than the one seen."""
        chances = self.chances()
        # The margin keeps equal chances equal through rounding.
        return min(1.0, float(chances[chances <= chances[self.made] * (1 + 1e-9)].sum()))


def _log_choose(size: int, taken: Floats) -> Floats:
    from scipy.special import gammaln  # Slow to import, and most commands have no groups.

    return gammaln(size + 1) - gammaln(taken + 1) - gammaln(size - taken + 1)


@dataclass
class GroupFigures:
    name: str
    value: str
    cells: Confusion
    rest: Confusion
    # Adjusted for every comparison in the run. None where there is nothing to compare.
    rejections_p: float | None = None
    acceptances_p: float | None = None
    smd_p: float | None = None

    @property
    def is_shown(self) -> bool:
        return self.cells.total >= FEWEST_IN_GROUP

    @property
    def rejections(self) -> Errors:
        return Errors(self.cells.fn, self.cells.correct, self.rest.fn, self.rest.correct)

    @property
    def acceptances(self) -> Errors:
        return Errors(self.cells.fp, self.cells.others, self.rest.fp, self.rest.others)

    @property
    def fnr(self) -> Estimate:
        return estimate(fnr, self.cells) if self.is_shown else _TOO_FEW

    @property
    def fpr(self) -> Estimate:
        return estimate(fpr, self.cells) if self.is_shown else _TOO_FEW

    @cached_property
    def smd(self) -> Estimate:
        return smd_estimate(self.cells) if self.is_shown else _TOO_FEW

    @cached_property
    def smd_value(self) -> float | None:
        """The same without its interval, which takes far longer."""
        return smd_value(self.cells) if self.is_shown else None

    @property
    def smd_is_outside(self) -> bool:
        return not meets(abs(self.smd_value or 0), LARGEST_GROUP_SMD, lower_is_better=True)

    @property
    def rejections_differ(self) -> bool:
        return self.rejections_p is not None and self.rejections_p < SIGNIFICANT

    @property
    def acceptances_differ(self) -> bool:
        return self.acceptances_p is not None and self.acceptances_p < SIGNIFICANT

    @property
    def smd_differs(self) -> bool:
        return self.smd_p is not None and self.smd_p < SIGNIFICANT_SMD

    @property
    def is_flagged(self) -> bool:
        return self.rejections_differ or self.acceptances_differ or self.smd_differs


def compare_groups(counts: Iterable[GroupCounts]) -> list[GroupFigures]:
    """Holds each group that is large enough against the rest. All headings share one correction."""
    groups = [GroupFigures(*each) for each in counts]
    shown = [group for group in groups if group.is_shown]

    errors = [each for group in shown for each in (group.rejections, group.acceptances)]
    adjusted = iter(_adjusted_p_values(errors))
    for group in shown:
        group.rejections_p = next(adjusted)
        group.acceptances_p = next(adjusted)
        if group.smd_is_outside:
            # Bonferroni's correction, for every group and both directions.
            group.smd_p = min(1.0, 2 * len(shown) * _chance_of_such_a_lean(group))
    return groups


def _adjusted_p_values(errors: Sequence[Errors]) -> list[float | None]:
    adjusted = iter(holm([each.fisher_exact() for each in errors if each.can_be_compared]))
    return [next(adjusted) if each.can_be_compared else None for each in errors]


def _chance_of_such_a_lean(group: GroupFigures) -> float:
    """The chance that a fair scorer with these errors would be at least as lenient, or harsh, to the group.

    A group's mean difference is its wrong acceptances less its wrong rejections. Its labels are taken as
    given, since a fair scorer's difference is larger in a group that is more often correct.
    """
    rejections = group.rejections.chances()
    chances = np.convolve(group.acceptances.chances(), rejections[::-1])
    leans = np.arange(len(chances)) - (len(rejections) - 1)
    lean = group.cells.fp - group.cells.fn
    return float(chances[leans >= lean if lean > 0 else leans <= lean].sum())
