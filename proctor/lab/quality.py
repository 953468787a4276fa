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
from proctor.lab.talking import converse, rubric_and_scorer
from proctor.models import Experiment, Interview

# The share of their words, in order, at which two questions count as one.
SAME_QUESTION = 0.8


class Quality(NamedTuple):
    """One arm's figures over its whole conversations."""

    drawn_out: Estimate
    won_by_echo: Estimate
    repeated: float | None
    seconds_a_turn: float
    cost_a_conversation: float | None
    unscored: int


def plan_interviews(case_ids: list[int], arms: list[int], count: int, student: ModelChoice) -> list[dict]:
    """Plans the whole conversations, so that every arm meets the same students on the same items."""
    item_ids = Case.objects.filter(pk__in=case_ids).values("item")
    subjects = []
    for item in islice(cycle(Item.objects.filter(pk__in=item_ids).order_by("pk")), count):
        version = item.versions.first()
        response = None if student.is_language_model else borrow_response(item.pk, [CORRECT])
        if version and (student.is_language_model or response):
            subjects.append({"version": version.pk, "response": response})

    return [
        subject | {"arm": arm, "echoes": echoes}
        for subject, arm, echoes in product(subjects, arms, (False, True))
    ]


class PlannedInterviews:
    """An experiment's whole conversations, with everything that they need from the database."""

    def __init__(
        self,
        plans: list[dict],
        repliers: Sequence[Replier | None],
        *,
        scorer: ModelChoice,
        student: ModelChoice,
    ) -> None:
        self.plans = plans
        self.repliers = repliers
        self.student_model = student

        version_ids = {plan["version"] for plan in plans}
        self.scoring = {pk: rubric_and_scorer(pk, scorer) for pk in version_ids}
        self.item_ids = dict(Version.objects.filter(pk__in=version_ids).values_list("pk", "item"))
        self.borrowed = Response.objects.in_bulk({plan["response"] for plan in plans} - {None})

    async def hold(self, caller: Caller, index: int) -> Interview | None:
        """Plays one conversation and returns its counts, unsaved. None if a model failed."""
        plan = self.plans[index]
        rubric, scorer = self.scoring[plan["version"]]
        replier = self.repliers[plan["arm"]]
        # The student's calls are no part of what the arm costs.
        for_bot = caller.metered()

        talk = await converse(
            self._student(plan), rubric, scorer, replier, for_student=caller, for_bot=for_bot
        )
        if talk.failed:
            return None

        asked = [turn.reply.casefold().split() for turn in talk.turns if turn.reply]
        return Interview(
            item_id=self.item_ids[plan["version"]],
            arm=plan["arm"],
            echoes=plan["echoes"],
            complete=talk.turns[-1].scored.complete,
            turns=len(talk.turns),
            questions=len(asked),
            repeated=_count_repeated(asked),
            seconds=talk.seconds,
            cost=for_bot.spent.cost,
        )

    def _student(self, plan: dict) -> Student:
        if plan["echoes"]:
            return EchoStudent()
        if borrowed := self.borrowed.get(plan["response"]):
            return TerseStudent(borrowed.content)
        return ModelStudent(self.student_model, TERSE)


def _count_repeated(questions: list[list[str]]) -> int:
    """How many are, in their words, much the same as an earlier one."""
    return sum(
        any(
            SequenceMatcher(None, earlier, question).ratio() >= SAME_QUESTION for earlier in questions[:index]
        )
        for index, question in enumerate(questions)
    )


def store(experiment: Experiment, interviews: list[Interview | None]) -> None:
    """Saves the conversations that were held. A failed one is None."""
    held = list(filter(None, interviews))
    for interview in held:
        interview.pk = None
        interview.experiment = experiment
    Interview.objects.bulk_create(held)


def summarise(interviews: list[Interview]) -> Quality | None:
    """Works out one arm's figures. None if it held no conversation."""
    if not interviews:
        return None

    scored = [each for each in interviews if each.complete is not None]
    questions = sum(each.questions for each in interviews)
    costs = [each.cost for each in interviews]
    return Quality(
        drawn_out=rate((each.pk, bool(each.complete)) for each in scored if not each.echoes),
        won_by_echo=rate((each.pk, bool(each.complete)) for each in scored if each.echoes),
        repeated=sum(each.repeated for each in interviews) / questions if questions else None,
        seconds_a_turn=sum(each.seconds for each in interviews) / sum(each.turns for each in interviews),
        cost_a_conversation=None if None in costs else sum(filter(None, costs)) / len(costs),
        unscored=len(interviews) - len(scored),
    )
