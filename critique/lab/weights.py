"""How many of a workspace's cases each labelled case stands for, over any number of rounds.

A round draws only from what earlier rounds left, so its cards alone say nothing about all the cases.
Des Raj (1956): each round gives a fair total if the cases that earlier rounds took count once each,
and its own cards stand for the rest. The rounds' totals are then averaged.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from critique.models import Sample

# Keeps the precision of a round that took every case finite.
_ALMOST_NONE = 1e-9


class Drawn(NamedTuple):
    """A case as one round drew it."""

    case_id: int
    topic: str
    # As stored when it was drawn: how many of the cases then waiting it stands for.
    weight: float
    # Whether later rounds could not draw it.
    is_taken: bool
    is_final: bool


@dataclass
class _RoundInAverage:
    sample: Sample
    drawn: Sequence[Drawn]
    labelled: Sequence[Drawn]

    @cached_property
    def precision(self) -> float:
        """Its say in the average. With this choice, plain random rounds give every case the same weight."""
        waiting = sum(card.weight for card in self.drawn)
        unseen = max(waiting - len(self.labelled), _ALMOST_NONE)
        return len(self.labelled) / (waiting * unseen)

    @cached_property
    def drawn_per_label(self) -> float:
        """How many drawn cards each labelled one stands in for. Cards are shuffled, so that is fair."""
        return len(self.drawn) / len(self.labelled)

    @cached_property
    def taken_per_label(self) -> float:
        return sum(card.is_taken for card in self.drawn) / len(self.labelled)


def combine(samples: Sequence[tuple[Sample, Sequence[Drawn]]], among: Container[int]) -> dict[int, float]:
    """The weight of each finally labelled case that is in `among`. Samples come oldest first."""
    rounds = [
        _RoundInAverage(sample, drawn, [card for card in drawn if card.is_final and card.case_id in among])
        for sample, drawn in samples
    ]
    rounds = [each for each in rounds if each.labelled]

    weights: dict[int, float] = defaultdict(float)
    for place, own in enumerate(rounds):
        for card in own.labelled:
            # A round has no say on a case that was made after it, or whose item it left out.
            earlier = _precision_on(card, rounds[:place])
            later = _precision_on(card, rounds[place + 1 :])
            total = own.precision * card.weight * own.drawn_per_label + later * own.taken_per_label
            weights[card.case_id] += total / (earlier + own.precision + later)
    return dict(weights)


def _precision_on(card: Drawn, rounds: Sequence[_RoundInAverage]) -> float:
    return sum(each.precision for each in rounds if each.sample.covers(card.case_id, card.topic))
