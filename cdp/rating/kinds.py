"""What differs between labelling responses and labelling hints."""

from abc import ABC, abstractmethod
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from cdp.accounts.models import User
from cdp.rating.models import Card, Round
from cdp.rating.ticking import TickList


class RoundKind(ABC):
    name: str
    question: str
    labels: list[tuple[str, str]]
    # Templates that show a card's `target`: the thing itself, and what is needed to judge it.
    card_template: str
    context_template: str
    # Whether a card's earlier label is one of the opinions being compared.
    compares_with_earlier = False
    # Whether the raters share the cards out, so that the first label of each is final.
    takes_one_label = False

    @abstractmethod
    def live_cards(self, round_: Round) -> QuerySet[Card]:
        """The cards whose text still stands and may be shown."""

    @abstractmethod
    def targets(self, cards: list[Card]) -> dict[int, Any]: ...

    @abstractmethod
    def source_url(self, round_: Round) -> str: ...

    def still_admits(self, round_: Round, rater: User) -> bool:
        """Whether one of the round's raters may see its cards today."""
        return True

    def outcome_url(self, round_: Round) -> str:
        return round_.get_absolute_url()

    def name_of(self, label: str) -> str:
        return dict(self.labels).get(label, "Unlabelled")

    def item(self, round_: Round) -> Any:
        """The item whose problem and figure the cards show, if they all show one."""
        return None

    def tick_list(self, round_: Round) -> TickList | None:
        """The criteria that raters tick beside each label, if the round asks for that."""
        return None

    def labels_now(self, cards: list[Card]) -> dict[int, list[str]]:
        """By card, the labels held outside the round that settling it would overwrite."""
        return {card.pk: [] for card in cards}

    def apply(self, card: Card, by: User) -> None:  # noqa: B027
        """Act on a label that a person has settled."""

    def recount(self, round_: Round) -> None:  # noqa: B027
        """Act on a label that was given or undone, or on the round's closing."""


def kind_of(round_: Round) -> RoundKind:
    return import_string(settings.RATING_KINDS[round_.kind])()
