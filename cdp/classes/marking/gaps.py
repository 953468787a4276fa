"""The criteria that most pupils did not meet, each with a few pupils' own words."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.text import Truncator

from cdp.classes.marking.markbook import Markbook
from cdp.classes.marking.marks import ItemMark, MarkedItem
from cdp.classes.masking import unmask
from cdp.classes.models import Pupil
from proctor.models import Turn

MOST_GAPS = 5
MOST_QUOTES = 3
# Enough to pass over "idk", and the same ones each time, so that a live page stays still.
PUPILS_READ = 8
QUOTE_CHARACTERS = 240


class PupilsWords(NamedTuple):
    pupil: Pupil
    work_id: int
    text: str


@dataclass
class CommonGap:
    item: MarkedItem
    number: int
    missed_by: list[tuple[Pupil, ItemMark]]
    # The pupils who have a verdict on it.
    out_of: int
    quotes: list[PupilsWords] = field(default_factory=list)

    @property
    def criterion(self) -> str:
        return self.item.criteria[self.number - 1]

    @property
    def count(self) -> int:
        return len(self.missed_by)

    @property
    def quotable(self) -> list[tuple[Pupil, ItemMark]]:
        return [(pupil, mark) for pupil, mark in self.missed_by if not mark.flag][:PUPILS_READ]


def commonest_gaps(markbook: Markbook) -> list[CommonGap]:
    """By how many pupils missed them, and then by what share."""
    gaps = []
    for place, item in enumerate(markbook.items):
        started = [(row.pupil, row.marks[place]) for row in markbook.rows if row.marks[place].work_id]
        for index in range(len(item.criteria)):
            missed_by = [(pupil, mark) for pupil, mark in started if mark.met[index] is False]
            out_of = sum(mark.met[index] is not None for _, mark in started)
            if missed_by:
                gaps.append(CommonGap(item, index + 1, missed_by, out_of))

    commonest = sorted(gaps, key=lambda gap: (-gap.count, gap.out_of))[:MOST_GAPS]
    said = _said_in([mark.work_id for gap in commonest for _, mark in gap.quotable])
    for gap in commonest:
        gap.quotes = _quotes(gap, said)
    return commonest


def _said_in(work_ids: list[int | None]) -> dict[int, list[str]]:
    turns = Turn.objects.filter(
        conversation__pupil_work__in=work_ids, conversation__flag="", conversation__erased=False
    )
    # A turn that is still to be scored may yet be flagged.
    rows = turns.exclude(answered_at=None).values_list(
        "conversation__pupil_work", "conversation__pupil_work__typed_names", "text"
    )
    said = defaultdict(list)
    for work_id, names, text in rows:
        said[work_id].append(unmask(text, names))
    return said


def _quotes(gap: CommonGap, said: dict[int, list[str]]) -> list[PupilsWords]:
    """The fullest different things that were said, one for each pupil."""
    different: dict[str, PupilsWords] = {}
    for pupil, mark in gap.quotable:
        if mark.work_id in said:
            text = Truncator(max(said[mark.work_id], key=len)).chars(QUOTE_CHARACTERS)
            different.setdefault(text.casefold(), PupilsWords(pupil, mark.work_id, text))
    return sorted(different.values(), key=lambda words: -len(words.text))[:MOST_QUOTES]
