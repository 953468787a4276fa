"""What changed from one version of the criteria to another."""

from itertools import product
from typing import NamedTuple

from cdp.ui.diff import Piece, likeness, word_diff

# Unrelated criteria share about this much, in words such as "says" and "the".
_CHANCE_LIKENESS = 0.3


class CriterionChange(NamedTuple):
    heading: str
    pieces: list[Piece]


def changes(old: list[str], new: list[str], old_guidance: str, new_guidance: str) -> list[CriterionChange]:
    """Each new criterion against the old one that it came from. A removed one stays in its old place."""
    sources = _sources(old, new)
    unmoved = dict(zip(sorted(sources), sorted(sources.values()), strict=True))

    rows = []
    for place, criterion in enumerate(new):
        before = old[sources[place]] if place in sources else ""
        heading = f"Criterion {place + 1}"
        if sources.get(place) != unmoved.get(place):
            heading += f" (was {sources[place] + 1})"
        rows.append(CriterionChange(heading, word_diff(before, criterion)))

    for place, criterion in enumerate(old):
        if place not in sources.values():
            rows.insert(place, CriterionChange("Removed", word_diff(criterion, "")))
    if old_guidance or new_guidance:
        rows.append(CriterionChange("Guidance", word_diff(old_guidance, new_guidance)))
    return rows


def _sources(old: list[str], new: list[str]) -> dict[int, int]:
    """The old place of each new criterion that has one. The most alike are paired first, then the nearest."""

    def distance(places: tuple[int, int]) -> tuple[float, int]:
        old_place, new_place = places
        alike = likeness(old[old_place], new[new_place])
        return -max(alike, _CHANCE_LIKENESS), abs(old_place - new_place)

    sources: dict[int, int] = {}
    for old_place, new_place in sorted(product(range(len(old)), range(len(new))), key=distance):
        if new_place not in sources and old_place not in sources.values():
            sources[new_place] = old_place
    return sources
