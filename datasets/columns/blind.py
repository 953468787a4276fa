"""Second labels and ticks that were given in CDP, in the shape of imported raters' columns.

Evidence counts them in that shape, and exports carry them in it. A person has the same heading each time,
so an export that comes back never counts them twice.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from cdp.rating.models import Rating
from datasets.columns.votes import SETTLED, CriterionLabels
from datasets.models import Response

SECOND_LABELS = "second_labels"
_HERE = "CDP rater "
_FIRST_LABELLER = f"{_HERE}(first label)"


def rated_in_cdp(rater: str) -> bool:
    return rater.startswith(_HERE)


class BlindLabel(NamedTuple):
    rater: str
    label: str
    ticks: tuple[tuple[str, bool], ...]
    ticked_under: int | None


class BlindLabels(NamedTuple):
    # The label that it had before any round, if that was a person's and they are not among the raters.
    first_label: str = ""
    ratings: tuple[BlindLabel, ...] = ()

    @property
    def raters(self) -> set[str]:
        return {each.rater for each in self.ratings} | ({_FIRST_LABELLER} if self.first_label else set())

    @property
    def versions(self) -> set[int]:
        """The ids of the versions of the criteria that were ticked."""
        return {each.ticked_under for each in self.ratings if each.ticked_under}

    def beside(
        self, rater_labels: Mapping[str, str], criterion_labels: CriterionLabels
    ) -> tuple[dict[str, str], CriterionLabels]:
        """A response's imported labels, and its labels for criteria, with these among them."""
        labels = {**rater_labels, **{each.rater: each.label for each in self.ratings}}
        # Beside imported raters, a response's own label is their majority or their agreement, and no opinion.
        if self.first_label and not rater_labels and criterion_labels.keys() <= {SETTLED}:
            labels[_FIRST_LABELLER] = self.first_label
        ticks = {each.rater: dict(each.ticks) for each in self.ratings if each.ticks}
        return labels, {**criterion_labels, **ticks}


def blind_labels(item_ids: Collection[int]) -> dict[int, BlindLabels]:
    """By response, what each person said of its present text at their first look. It includes sealed ones."""
    unchanged = Response.with_sealed.filter(
        pk=OuterRef("card__target_id"), fingerprint=OuterRef("card__fingerprint")
    )
    ratings = Rating.objects.filter(
        Exists(unchanged), card__round__kind=SECOND_LABELS, card__round__source_id__in=item_ids
    )
    card = ("card__target_id", "card__earlier_labeller", "card__earlier_label")
    rows = ratings.order_by("card", "pk").values_list(*card, "rater", "label", "ticks", "ticked_under")

    # A later round's card may hold a label that was settled, which is nobody's own opinion.
    earliest: dict[int, tuple[int | None, str]] = {}
    given: dict[int, dict[int, BlindLabel]] = defaultdict(dict)
    for target, labeller, earlier, rater, label, ticks, version in rows:
        earliest.setdefault(target, (labeller, earlier))
        given[target].setdefault(rater, BlindLabel(f"{_HERE}{rater}", label, tuple(ticks.items()), version))

    return {
        target: BlindLabels(
            earlier if labeller and labeller not in given[target] else "", tuple(given[target].values())
        )
        for target, (labeller, earlier) in earliest.items()
    }


def add_blind_labels(responses: Collection[Response]) -> None:
    """Puts them among these responses' optional columns, for an export. Never save the responses after."""
    blind = blind_labels({response.item_id for response in responses})
    for response in responses:
        if given := blind.get(response.pk):
            columns = given.beside(response.rater_labels, response.criterion_labels)
            response.rater_labels, response.criterion_labels = columns
            if not response.criteria_labelled_under_id:
                response.criteria_labelled_under_id = min(given.versions, default=None)
