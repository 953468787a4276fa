"""How far the people in a round agree."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from cdp.rating.kinds import kind_of
from cdp.rating.models import Card, Round
from cdp.rating.queues import Given, is_fully_labelled, opinions, ratings_by_card
from cdp.stats.agreement import fleiss_kappa
from cdp.stats.metrics import Estimate


class Agreement:
    """Agreement over a round's live cards, unless other cards are given with their ratings."""

    def __init__(
        self,
        round_: Round,
        cards: Sequence[Card] | None = None,
        ratings: dict[int, list[Given]] | None = None,
    ) -> None:
        self.round = round_
        self.kind = kind_of(round_)
        self.cards = list(self.kind.live_cards(round_)) if cards is None else cards
        self.ratings = ratings_by_card(round_.cards.all()) if ratings is None else ratings

    @cached_property
    def compared(self) -> list[tuple[Card, list[str]]]:
        """The cards that two or more people labelled, with their labels. A model's is left out."""
        rows = []
        for card in self.cards:
            given = opinions(self.kind, card, self.ratings[card.pk])
            if self.kind.compares_with_earlier and card.earlier_labeller_id is None:
                given = given[1:]
            if len(given) > 1:
                rows.append((card, given))
        return rows

    @property
    def has_unowned_labels(self) -> bool:
        return self.kind.compares_with_earlier and any(
            card.earlier_labeller_id is None for card in self.cards
        )

    @property
    def unanimous(self) -> int:
        return sum(len(set(given)) == 1 for _, given in self.compared)

    @cached_property
    def before(self) -> Estimate:
        """Kappa on the labels as they were given."""
        return self._kappa([given for _, given in self.compared])

    @cached_property
    def after(self) -> Estimate:
        """Kappa as if everyone had come round to each settled label."""
        return self._kappa(
            [
                [card.final_label] * len(given) if card.settled_by_id else given
                for card, given in self.compared
            ]
        )

    @cached_property
    def left_out(self) -> int:
        """How many of the sample have since been edited, removed or otherwise taken out of use."""
        return self.round.cards.count() - len(self.cards)

    @cached_property
    def as_sampled(self) -> "Agreement":
        """Agreement over the whole sample, so that removing disagreements cannot hide them."""
        return Agreement(self.round, list(self.round.cards.all()), self.ratings)

    @cached_property
    def waiting_on_one_label(self) -> int:
        """How many labels closing the round would make final on one person's word."""
        return sum(not card.final_label and self._has_one_label(card) for card in self.cards)

    @cached_property
    def final_on_one_label(self) -> int:
        """How many became final on one person's word, where more people were asked."""
        if self.round.is_open or len(self.round.raters.all()) < 2:
            return 0
        unchecked = [card for card in self.cards if card.final_label and not card.settled_by_id]
        return sum(map(self._has_one_label, unchecked))

    @property
    def settled(self) -> int:
        return sum(card.settled_by_id is not None for card in self.cards)

    @property
    def concluded(self) -> int:
        return sum(bool(card.final_label) for card in self.cards)

    @cached_property
    def disputed(self) -> list[Card]:
        """The cards to settle: only those whose labels are all in, so that seeing them can sway nobody."""
        return [
            card
            for card in self.cards
            if not card.final_label and is_fully_labelled(self.round, card, self.ratings[card.pk])
        ]

    @property
    def labelled_by_each(self) -> list[tuple[str, int]]:
        counts = Counter(rating.rater_id for card in self.cards for rating in self.ratings[card.pk])
        members = set(self.round.workspace.memberships.values_list("user", flat=True))
        return [
            (rater.name if rater.pk in members else f"{rater.name} (no longer a member)", counts[rater.pk])
            for rater in self.round.raters.all()
        ]

    def labels_on(self, card: Card) -> list[tuple[str, str]]:
        """Who gave which label, as both are shown."""
        names = dict(self.kind.labels)
        people = {rater.pk: rater.name for rater in self.round.raters.all()}
        given = [(people[rating.rater_id], names[rating.label]) for rating in self.ratings[card.pk]]
        if self.kind.compares_with_earlier:
            given.insert(0, ("First label", names.get(card.earlier_label, "")))
        return given

    def _has_one_label(self, card: Card) -> bool:
        ratings = self.ratings[card.pk]
        return bool(ratings) and len(opinions(self.kind, card, ratings)) == 1

    def _kappa(self, ratings: list[list[str]]) -> Estimate:
        return fleiss_kappa(ratings, [card.cluster or card.pk for card, _ in self.compared])
