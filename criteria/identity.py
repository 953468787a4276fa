"""Which earlier criterion each new one is, so that its labels follow it from version to version."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

# Words that any criterion may use, whatever its idea.
_COMMON = frozenset(
    """a an the and or but if so of to in on at by for from with as is are was be been it its this that these
    they their there not no only must should can may does do has have will either both one each any
    student students response answer explanation say says saying state states explain explains mention
    mentions show shows give gives use uses find finds describe describes identify identifies
    correct correctly clearly count counts enough why how what because""".split()  # noqa: SIM905
)
# Below this share of telling words, a criterion is taken for a new idea. Losing labels is the safer error.
_SAME_IDEA = 0.6
# Enough of a word to match "rounds" with "rounding".
_STEM_LETTERS = 5


class CriterionHistory:
    """An item's criteria so far. Each version is a pair of lists, texts and ids, and the oldest is first."""

    def __init__(self, versions: Iterable[tuple[Sequence[str], Sequence[int]]] = ()) -> None:
        self.by_wording: dict[str, int] = {}
        self.latest: dict[int, str] = {}
        self.highest = 0
        for criteria, ids in versions:
            self.note(criteria, ids)

    def note(self, criteria: Sequence[str], ids: Sequence[int]) -> None:
        self.latest = dict(zip(ids, criteria, strict=True))
        self.by_wording |= {plain(text): each for each, text in self.latest.items()}
        self.highest = max([self.highest, *ids])

    def guess(self, criteria: Sequence[str]) -> list[int | None]:
        """Each criterion's id, by the same words in any version or like words in the latest. None if new."""
        ids: list[int | None] = []
        for wording in map(plain, criteria):
            current = [each for each, text in self.latest.items() if plain(text) == wording]
            ids.append(
                next((each for each in [*current, self.by_wording.get(wording)] if each not in ids), None)
            )

        pairs = product(range(len(criteria)), self.latest)
        shares = {(place, old): _shared(criteria[place], self.latest[old]) for place, old in pairs}
        for place, old in sorted(shares, key=shares.__getitem__, reverse=True):
            if shares[place, old][0] >= _SAME_IDEA and ids[place] is None and old not in ids:
                ids[place] = old
        return ids

    def add(self, criteria: Sequence[str], told: Sequence[int | None] | None = None) -> list[int]:
        """Takes in the next version, and returns its ids. A None in `told` gets an id never used before."""
        unused = iter(range(self.highest + 1, self.highest + 1 + len(criteria)))
        ids = [each or next(unused) for each in (self.guess(criteria) if told is None else told)]
        self.note(criteria, ids)
        return ids


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _telling_words(text: str) -> set[str]:
    words = set(re.findall(r"\w+(?:[./]\d+)?", text.casefold())) - _COMMON
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words}


def _shared(first: str, second: str) -> tuple[float, float]:
    """The shares of the shorter's and the longer's telling words that both have."""
    ours, theirs = _telling_words(first), _telling_words(second)
    shorter, longer = sorted([len(ours), len(theirs)])
    both = len(ours & theirs)
    # One word in common is chance, unless it is all that either says.
    if both < min(2, longer) or not both:
        return 0, 0
    return both / shorter, both / longer
