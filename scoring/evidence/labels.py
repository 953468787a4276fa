"""What people have said about a run's responses beyond their labels: raters, criteria and groups."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from django.db.models import F, Q, TextField
from django.db.models.functions import Cast

from datasets.columns.blind import BlindLabels, blind_labels, rated_in_cdp
from datasets.columns.votes import SETTLED, CriterionLabels, criterion_votes, settled_label
from datasets.content import CORRECT
from datasets.models import Origin
from scoring.models import Run

# A creator may write a response by hand to stand for anyone, so only these are evidence of fairness.
FROM_STUDENTS = (Origin.IMPORTED, Origin.CONVERSATION)
_OPTIONAL = ("rater_labels", "criterion_labels", "groups")
_IS_UNCHANGED = Q(response__text_key=F("text_key")) & ~Q(text_key="")


@dataclass
class Rated:
    """Scored results that are alike in every way that the evidence counts, and where they are in the run."""

    label: str
    origin: str
    unmet: str
    # Whether each person who labelled it on their own found it correct.
    opinions: list[bool]
    criterion_labels: CriterionLabels
    # The criteria versions that those were given under, by their ids.
    versions: set[int]
    groups: dict[str, str]
    positions: list[int] = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def accepted(self) -> bool:
        return not self.unmet

    def met(self, number: int) -> bool:
        """The scorer's verdict on the criterion at this place."""
        return str(number) not in self.unmet

    def settled(self, criterion_id: int) -> bool | None:
        return settled_label(self.criterion_labels, criterion_id)

    def votes(self, criterion_id: int) -> list[bool]:
        """Each rater's own label for a criterion. A settled one is a rater's only where no other came in."""
        votes = criterion_votes(self.criterion_labels, criterion_id)
        agreed = self.criterion_labels.get(SETTLED, {}).get(str(criterion_id))
        stands_alone = agreed is not None and all(map(rated_in_cdp, votes))
        return [*votes.values(), *([bool(agreed)] if stands_alone else [])]


class _Stored(NamedTuple):
    label: str
    origin: str
    unmet: str
    version_id: int | None
    rater_labels: dict[str, str]
    criterion_labels: dict[str, dict[str, bool]]
    groups: dict[str, str]


def rated_results(run: Run) -> list[Rated]:
    """The run's scored results, less repeats and any whose response no longer has the text that was scored.

    They are for counting: a sealed run's are among them.
    """
    results = run.all_results.filter(_IS_UNCHANGED, is_repeat=False, complete__isnull=False)
    blind = blind_labels([run.item_id])
    if not blind:
        results = results.exclude(**{f"response__{name}": {} for name in _OPTIONAL})

    # As text, so that each distinct value is parsed once.
    optional = [Cast(f"response__{name}", TextField()) for name in _OPTIONAL]
    rows = results.order_by().values_list(
        "position", "response", "label", "origin", "unmet", "response__criteria_labelled_under", *optional
    )

    positions = defaultdict(list)
    for position, response_id, *rest in rows:
        positions[blind.get(response_id, BlindLabels()), *rest].append(position)

    parse = cache(json.loads)
    return [
        _rated(run, given, _Stored(*stored[:4], *map(parse, stored[4:])), found)
        for (given, *stored), found in positions.items()
    ]


def _rated(run: Run, blind: BlindLabels, stored: _Stored, positions: list[int]) -> Rated:
    labels, ticks = blind.beside(stored.rater_labels, stored.criterion_labels)
    opinions = _opinions(labels, ticks, run.version.criterion_ids)
    imported_under = {stored.version_id} if stored.criterion_labels and stored.version_id else set()
    versions = imported_under | blind.versions
    return Rated(
        stored.label, stored.origin, stored.unmet, opinions, ticks, versions, stored.groups, positions
    )


def _opinions(labels: dict[str, str], ticks: CriterionLabels, criterion_ids: list[int]) -> list[bool]:
    """Whether each rater found it correct. A sheet with no raters' labels may say so by the criteria."""
    opinions = [label == CORRECT for label in labels.values()]
    if not all(map(rated_in_cdp, labels)):
        return opinions

    by_rater = [
        [met.get(str(each)) for each in criterion_ids]
        for rater, met in ticks.items()
        if rater != SETTLED and rater not in labels
    ]
    return opinions + [all(met) for met in by_rater if None not in met]


def count_changed(run: Run) -> int:
    """How many of the results that would count have since had their response reworded or erased."""
    return run.all_results.filter(~_IS_UNCHANGED, is_repeat=False, complete__isnull=False).count()
