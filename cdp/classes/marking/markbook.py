"""An assignment's marks, with a row for each pupil."""

from dataclasses import dataclass
from functools import cached_property

from cdp.classes.marking.marks import ItemMark, marked_items, marks_in
from cdp.classes.models import Assignment, Pupil, PupilWork
from datasets.content import digest
from scoring.engines.verdicts import BY_GRAVITY


@dataclass(frozen=True)
class PupilRow:
    pupil: Pupil
    marks: list[ItemMark]

    @cached_property
    def total(self) -> int | None:
        """None unless every item has a mark, since a sum would count the others as 0."""
        points = [mark.points for mark in self.marks]
        return None if None in points else sum(filter(None, points))

    @property
    def has_started(self) -> bool:
        return any(mark.work_id for mark in self.marks)

    @cached_property
    def has_finished(self) -> bool:
        return all(mark.has_ended for mark in self.marks)


class Markbook:
    def __init__(self, assignment: Assignment, only: Pupil | None = None) -> None:
        self.assignment = assignment
        self.items = marked_items(assignment.set_items.all())
        pupils = [only] if only else list(assignment.school_class.current_pupils)
        marks = marks_in(PupilWork.objects.filter(pupil__in=pupils), self.items)
        self.rows = [
            PupilRow(
                pupil, [marks.get((pupil.pk, each.set_item.pk)) or ItemMark(each) for each in self.items]
            )
            for pupil in pupils
        ]

    @cached_property
    def out_of(self) -> int:
        return sum(len(item.criteria) for item in self.items)

    @cached_property
    def absent(self) -> list[Pupil]:
        return [row.pupil for row in self.rows if not row.has_started]

    @cached_property
    def finished(self) -> int:
        return sum(row.has_finished for row in self.rows)

    @property
    def part_way(self) -> int:
        return len(self.rows) - self.finished - len(self.absent)

    @cached_property
    def unscored(self) -> int:
        return sum(mark.is_unscored for row in self.rows for mark in row.marks)

    @cached_property
    def flagged(self) -> list[tuple[Pupil, ItemMark]]:
        """The unread come first, and the gravest first among them."""
        found = [(row.pupil, mark) for row in self.rows for mark in row.marks if mark.flag]
        return sorted(found, key=lambda each: (each[1].flag_seen, -BY_GRAVITY.index(each[1].flag)))

    @property
    def key(self) -> str:
        """A digest that changes when a name, a mark or a flag does."""
        names = [(row.pupil.pk, row.pupil.name) for row in self.rows]
        marks = [
            (mark.state, mark.has_ended, mark.met, sorted(mark.overridden), mark.flag, mark.flag_seen)
            for row in self.rows
            for mark in row.marks
        ]
        return digest([names, marks])
