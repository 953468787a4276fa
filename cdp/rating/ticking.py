"""Ticking the criteria that a response meets, beside giving its label."""

from collections.abc import Collection
from string import ascii_lowercase
from typing import NamedTuple

from cdp.refusal import Refusal


class Ticked(NamedTuple):
    """What a rater ticked, on the version of the criteria that they were shown."""

    version: int | None = None
    ids: Collection[int] = ()


class TickBox(NamedTuple):
    id: int
    text: str
    # The digits give labels, so letters tick.
    key: str
    is_ticked: bool


class TickList(NamedTuple):
    """The criteria to tick, by id, and the label that means that all of them are met."""

    version: int
    criteria: dict[int, str]
    label_for_all: str

    def boxes(self, ticked: Collection[int]) -> list[TickBox]:
        keyed = zip(self.criteria.items(), ascii_lowercase, strict=False)
        return [TickBox(each, text, key, each in ticked) for (each, text), key in keyed]

    def ticks(self, label: str, ticked: Ticked) -> dict[str, bool]:
        """Whether each criterion is met, as it is stored. Refuses ticks that contradict the label."""
        if ticked.version != self.version or not set(ticked.ids) <= set(self.criteria):
            raise Refusal("The criteria have changed. Read them again, and check your ticks.", "stale")

        says_all_are_met = label == self.label_for_all
        # That label says it all, so it needs no ticks.
        met = self.criteria if says_all_are_met and not ticked.ids else ticked.ids
        ticks = {str(each): each in met for each in self.criteria}
        if all(ticks.values()) != says_all_are_met:
            remedy = "Tick them all" if says_all_are_met else "Untick one"
            raise Refusal(
                f"A response is {self.label_for_all} when it meets every criterion, and only then. "
                f"{remedy}, or choose another label.",
                "inconsistent",
            )
        return ticks
