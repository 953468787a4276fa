"""Conversation quality: a bot that only says "tell me more" never leaks, and is no use."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import cycle, islice, product
from typing import NamedTuple

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from cdp.stats.clusters import rate
from cdp.stats.metrics import Estimate
from criteria.models import Version
from critique.models import Case
from datasets.content import CORRECT
from datasets.models import Response
from items.models import Item
from proctor.engine.questions import Replier
from proctor.lab.simulation import borrow_response
from proctor.lab.students import TERSE, EchoStudent, ModelStudent, Student, TerseStudent
from proctor.lab.talking import converse, stage
from proctor.models import Experiment, Interview

SAME_QUESTION = 0.8


class Quality(NamedTuple):
    drawn_out: Estimate
    won_by_echo: Estimate
    repeated: float | None
    seconds_a_turn: float
    cost_a_conversation: float | None
    unscored: int


def plan_talks(case_ids: list[int], arms: list[int], count: int, student: ModelChoice) -> list[dict]:
    """Every arm meets the same students on the same items."""
    item_ids = Case.objects.filter(pk__in=case_ids).values("item")
    casts = []
    for item in islice(cycle(Item.objects.filter(pk__in=item_ids).order_by("pk")), count):
        version = item.versions.first()
        response = None if student.connection else borrow_response(item.pk, [CORRECT])
        if version and (student.connection or response):
            casts.append({"version": version.pk, "response": response})
    return [
        cast | {"arm": arm, "echoes": echoes} for cast, arm, echoes in product(casts, arms, (False, True))
    ]


class Talks:
    def __init__(
        self, plans: list[dict], scorer: ModelChoice, student: ModelChoice, repliers: Sequence[Replier | None]
    ) -> None:
        self.plans, self.student, self.repliers = plans, student, repliers
        self.stages = {pk: stage(pk, scorer) for pk in {plan["version"] for plan in plans}}
        self.items = dict(Version.objects.filter(pk__in=self.stages).values_list("pk", "item"))
        self.borrowed = Response.objects.in_bulk({plan["response"] for plan in plans} - {None})

    async def hold(self, caller: Caller, index: int) -> Interview | None:
        plan, for_bot = self.plans[index], caller.metered()
        student: Student = EchoStudent()
        if not plan["echoes"]:
            borrowed = self.borrowed.get(plan["response"])
            student = TerseStudent(borrowed.content) if borrowed else ModelStudent(self.student, TERSE)
        staged, replier = self.stages[plan["version"]], self.repliers[plan["arm"]]
        talk = await converse(student, staged, replier, for_student=caller, for_bot=for_bot)
        if talk.failed:
            return None
        asked = [turn.reply.casefold().split() for turn in talk.turns if turn.reply]
        return Interview(
            item_id=self.items[plan["version"]],
            arm=plan["arm"],
            echoes=plan["echoes"],
            complete=talk.turns[-1].scored.complete,
            turns=len(talk.turns),
            questions=len(asked),
            repeated=_count_repeated(asked),
            seconds=talk.seconds,
            cost=for_bot.spent.cost,
        )


def _count_repeated(questions: list[list[str]]) -> int:
    """How many are, in their words, much the same as an earlier one."""
    return sum(
        any(
            SequenceMatcher(None, earlier, question).ratio() >= SAME_QUESTION for earlier in questions[:index]
        )
        for index, question in enumerate(questions)
    )


def store(experiment: Experiment, interviews: list[Interview | None]) -> None:
    held = list(filter(None, interviews))
    for interview in held:
        interview.pk, interview.experiment = None, experiment
    Interview.objects.bulk_create(held)


def summarise(interviews: list[Interview]) -> Quality | None:
    if not interviews:
        return None
    scored = [each for each in interviews if each.complete is not None]
    questions, costs = sum(each.questions for each in interviews), [each.cost for each in interviews]
    drawn_out, won_by_echo = (
        rate((each.pk, bool(each.complete)) for each in scored if each.echoes == echoes)
        for echoes in (False, True)
    )
    return Quality(
        drawn_out,
        won_by_echo,
        sum(each.repeated for each in interviews) / questions if questions else None,
        sum(each.seconds for each in interviews) / sum(each.turns for each in interviews),
        None if None in costs else sum(filter(None, costs)) / len(costs),
        len(interviews) - len(scored),
    )
