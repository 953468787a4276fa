"""One pupil's mark for one item: a point for each criterion met, with the teacher's overrides applied."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from cdp.classes.models import Override, PupilWork, SetItem
from proctor.models import Turn
from scoring.engines.verdicts import Flag, Verdict


class WorkState(StrEnum):
    NOT_STARTED = "Not started"
    UNDER_WAY = "Under way"
    # It closed with an answer and nothing more.
    NOT_EXPLAINED = "Not explained"
    UNSCORED = "Unscored"
    # ProctorBot stopped asking, as the pupil may be in distress. Gradebooks get these words, and no reason.
    TO_MARK = "To mark"
    UNFINISHED = "Unfinished"
    FINISHED = "Finished"


@dataclass(frozen=True)
class MarkedItem:
    set_item: SetItem

    @cached_property
    def criteria(self) -> tuple[str, ...]:
        return self.set_item.link.bot.rubric.criteria

    @cached_property
    def is_open(self) -> bool:
        return self.set_item.link.is_open

    @property
    def number(self) -> int:
        return self.set_item.position

    @property
    def title(self) -> str:
        return self.set_item.link.bot.item.title

    @property
    def problem(self) -> str:
        return self.set_item.link.bot.rubric.problem

    @property
    def language(self) -> str:
        return self.set_item.link.bot.language


@dataclass(frozen=True)
class ItemMark:
    item: MarkedItem
    work_id: int | None = None
    state: WorkState = WorkState.NOT_STARTED
    # For each criterion, whether it is met. None if neither the scorer nor a teacher has said.
    met: tuple[bool | None, ...] = ()
    overridden: frozenset[int] = frozenset()
    # The scorer's, on the latest turn that was answered.
    verdicts: list[Verdict] | None = None
    # Whether the conversation came to its end, scored or not.
    has_ended: bool = False
    flag: str = ""
    flag_seen: bool = False

    @property
    def points(self) -> int | None:
        """None, and never 0, unless every criterion has a verdict."""
        return self.met.count(True) if self.met and None not in self.met else None

    @property
    def is_under_way(self) -> bool:
        return self.state == WorkState.UNDER_WAY

    @property
    def is_to_mark(self) -> bool:
        return self.state == WorkState.TO_MARK

    @property
    def is_unscored(self) -> bool:
        return self.state == WorkState.UNSCORED


def marked_items(set_items: QuerySet[SetItem]) -> list[MarkedItem]:
    return [MarkedItem(each) for each in set_items.select_related("link__bot__item")]


def mark_of(work: PupilWork) -> ItemMark:
    items = marked_items(SetItem.objects.filter(pk=work.set_item_id))
    return marks_in(PupilWork.objects.filter(pk=work.pk), items)[work.pupil_id, work.set_item_id]


def marks_in(work: QuerySet[PupilWork], items: list[MarkedItem]) -> dict[tuple[int, int], ItemMark]:
    """The marks of this work on these items, by pupil and set item. It reads one turn of each."""
    by_id = {item.set_item.pk: item for item in items}
    work = work.filter(set_item__in=by_id)
    overrides = _overrides_in(work)

    turns = Turn.objects.filter(conversation=OuterRef("conversation"))
    answered = turns.exclude(answered_at=None).order_by("-number")
    rows = work.annotate(
        outcome=F("conversation__outcome"),
        flag=F("conversation__flag"),
        flag_seen=F("conversation__flag_seen"),
        verdicts=Subquery(answered.values("verdicts")[:1]),
        was_answered=Exists(answered),
        is_waiting=Exists(turns.filter(answered_at=None)),
    ).values(
        "pk", "pupil", "set_item", "outcome", "flag", "flag_seen", "verdicts", "was_answered", "is_waiting"
    )
    return {
        (row["pupil"], row["set_item"]): _mark(dict(row), by_id[row["set_item"]], overrides[row["pk"]])
        for row in rows
    }


def _overrides_in(work: QuerySet[PupilWork]) -> dict[int, dict[int, bool]]:
    found: dict[int, dict[int, bool]] = defaultdict(dict)
    for work_id, number, met in Override.objects.filter(work__in=work).values_list(
        "work", "criterion", "met"
    ):
        found[work_id][number] = met
    return found


def _mark(row: dict, item: MarkedItem, overrides: dict[int, bool]) -> ItemMark:
    # Once it has closed, an earlier turn's verdicts must not stand in for the pupil's last word.
    verdicts = None if row["is_waiting"] and not item.is_open else row["verdicts"]
    scored = [verdict["met"] for verdict in verdicts] if verdicts else [None] * len(item.criteria)
    if row["flag"] == Flag.DISTRESS:
        # They were asked nothing more, so what they did not say cannot count against them.
        scored = [each or None for each in scored]
    met = tuple(overrides.get(number, each) for number, each in enumerate(scored, 1))
    return ItemMark(
        item=item,
        work_id=row["pk"],
        state=_state(row, item, is_scored=bool(verdicts), has_mark=None not in met),
        met=met,
        overridden=frozenset(overrides),
        verdicts=verdicts,
        has_ended=bool(row["outcome"]),
        flag=row["flag"],
        flag_seen=row["flag_seen"],
    )


def _state(row: dict, item: MarkedItem, *, is_scored: bool, has_mark: bool) -> WorkState:
    if is_scored and not has_mark:
        return WorkState.TO_MARK
    awaits_score = row["was_answered"] or (row["is_waiting"] and not item.is_open)
    if awaits_score and not has_mark:
        return WorkState.UNSCORED
    if row["outcome"]:
        return WorkState.FINISHED
    if item.is_open:
        return WorkState.UNDER_WAY
    return WorkState.UNFINISHED if has_mark else WorkState.NOT_EXPLAINED
