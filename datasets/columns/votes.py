"""What several raters' labels come to."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

# The rater of a column of criterion labels that a team has already agreed on.
SETTLED = ""

# By rater, then by criterion id as text, since JSON has no other keys.
CriterionLabels = Mapping[str, Mapping[str, bool]]
Vote = TypeVar("Vote", bound=Hashable)


def majority(votes: Iterable[Vote]) -> Vote | None:
    """The commonest vote, or None if there is none or a tie."""
    top = Counter(votes).most_common(2)
    if not top or (len(top) == 2 and top[0][1] == top[1][1]):
        return None
    return top[0][0]


def criterion_votes(labels: CriterionLabels, criterion_id: int) -> dict[str, bool]:
    """Whether each named rater found the criterion met."""
    key = str(criterion_id)
    return {rater: ticks[key] for rater, ticks in labels.items() if rater != SETTLED and key in ticks}


def settled_label(labels: CriterionLabels, criterion_id: int) -> bool | None:
    """Whether the criterion is met: as settled, or else by the raters' majority."""
    settled = labels.get(SETTLED, {}).get(str(criterion_id))
    return majority(criterion_votes(labels, criterion_id).values()) if settled is None else settled
