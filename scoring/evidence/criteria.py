"""How well the scorer, and the raters, agree on each criterion that has labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from django.utils.text import get_text_list

from cdp.stats.checklist import RaterKappas, rater_kappas
from scoring.evidence.counts import CriterionCounts
from scoring.evidence.labels import Rated


@dataclass(frozen=True)
class CriterionFigures:
    counts: CriterionCounts

    @property
    def wrong(self) -> int:
        return self.counts.cells.fp + self.counts.cells.fn

    @property
    def share_wrong(self) -> Fraction:
        return Fraction(self.wrong, self.counts.cells.total or 1)

    @cached_property
    def raters(self) -> RaterKappas:
        return rater_kappas(self.counts.votes)


def most_often_wrong(criteria: Sequence[CriterionFigures]) -> list[CriterionFigures]:
    """The criterion with the highest share of wrong verdicts, or all that tie. Empty if none is wrong."""
    highest = max((each.share_wrong for each in criteria), default=0)
    return [each for each in criteria if each.wrong and each.share_wrong == highest]


def criteria_sentence(criteria: Sequence[CriterionFigures]) -> str:
    if not criteria:
        return "No criterion has labels of its own"
    if not any(each.counts.cells.total for each in criteria):
        return "The raters are split on every response, so no verdict can be called wrong"

    worst = most_often_wrong(criteria)
    if not worst:
        return "The scorer agrees with every settled label for a criterion"
    if len(worst) > 1:
        numbers = get_text_list([str(each.counts.number) for each in worst], "and")
        share = float(worst[0].share_wrong)
        return f"The scorer gets criteria {numbers} wrong most often: each on {share:.0%} of responses"

    counts = worst[0].counts
    count = f"{worst[0].wrong:,} of {counts.cells.total:,} responses"
    if len(criteria) == 1:
        return f"The scorer gets criterion {counts.number}, the only one with labels, wrong on {count}"
    return f"The scorer gets criterion {counts.number} wrong most often: on {count}"


class CriterionDisagreement(NamedTuple):
    position: int
    # What people settled on, or None if they are split, and what each of them said.
    label: bool | None
    votes: list[bool]

    @property
    def votes_for(self) -> int:
        return sum(self.votes)


def disagreements(rated: Sequence[Rated], criterion: CriterionCounts) -> list[CriterionDisagreement]:
    """Where the verdict on a criterion is against its settled label, and then where the raters are split."""
    found = []
    for each in rated:
        label = each.settled(criterion.id)
        votes = each.votes(criterion.id)
        if votes and label != each.met(criterion.number):
            found += [CriterionDisagreement(position, label, votes) for position in each.positions]
    return sorted(found, key=lambda each: (each.label is None, each.position))
