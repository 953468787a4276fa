"""Making cases: from simulated students, and from real conversations."""

import random
import secrets
from collections.abc import Coroutine, Sequence
from typing import Any
from uuid import uuid4

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.jobs.connections import ModelChoice, default_model
from cdp.jobs.control import create_job
from cdp.jobs.estimates import Calls, Estimate
from cdp.jobs.models import Job, ModelRole
from cdp.jobs.work import ModelWork
from cdp.llm.types import ProviderError
from criteria.models import Version
from critique.cases import add_cases, case_of
from critique.models import Source
from critique.scene import Scene
from datasets.content import CORRECT, INCORRECT, PARTIAL
from datasets.models import Response
from items.models import Item
from proctor.conversations import content_of
from proctor.follow_up import ended
from proctor.lab.arms import Unchecked
from proctor.lab.students import EvasiveStudent, ModelStudent, Student, personas
from proctor.lab.talking import Talk, converse, stage
from proctor.models import DEFAULT_TURNS, Conversation
from scoring.verdicts import unmet_numbers

# ProctorBot does not speak after the last turn, so that turn gives no case and is not played.
TURNS = DEFAULT_TURNS - 1
PROMPT_CHARACTERS, REPLY_TOKENS = 2500, 80
SCORER, DRAFTER, FIRST_STUDENT = 0, 1, 2


def bot_models() -> list[ModelChoice]:
    return [default_model(ModelRole.SCORER), default_model(ModelRole.PROCTOR)]


def estimate_simulation(count: int, students: Sequence[ModelChoice]) -> Estimate:
    shares = [(choice, 1.0) for choice in bot_models()] + [(choice, 1 / len(students)) for choice in students]
    return Estimate(
        [Calls(each, round(count * TURNS * share), PROMPT_CHARACTERS, REPLY_TOKENS) for each, share in shares]
    )


def borrow_response(item_id: int, labels: Sequence[str]) -> int | None:
    """A labelled response for a simulated student to say. Having been seen, it can no longer be sealed."""
    ids = list(
        Response.objects.labelled().filter(item=item_id, label__in=labels).values_list("pk", flat=True)[:500]
    )
    chosen = random.choice(ids) if ids else None
    Response.objects.filter(pk=chosen or 0).update(exposed=True)
    return chosen


@transaction.atomic
def start_simulation(
    workspace: Workspace,
    *,
    items: Sequence[Item],
    count: int,
    students: list[ModelChoice],
    behaviours: list[str],
    answers: list[str],
    by: User,
) -> Job:
    Workspace.objects.select_for_update(no_key=True).get(pk=workspace.pk)
    if running := workspace.jobs.filter(kind="simulation", state__in=Job.ACTIVE).first():
        return running
    versions = {version.pk: version.item for item in items if (version := item.versions.first())}
    variations = {
        "version": list(versions),
        "model": range(len(students)),
        "behaviour": behaviours,
        "answer": answers,
    }
    cast = personas(count, variations, secrets.randbits(31))
    for persona in cast:
        if students[persona["model"]].connection is None:
            item, labels = (
                versions[persona["version"]],
                [PARTIAL] if persona["answer"] == "right" else [INCORRECT],
            )
            persona["response"] = borrow_response(item.pk, labels) or borrow_response(
                item.pk, [PARTIAL, INCORRECT, CORRECT]
            )
            if persona["response"] is None:
                raise ProviderError(
                    f"With no language model, students are built from responses, and “{item}” has none."
                )
    choices = [*bot_models(), *students]
    return create_job(
        "simulation",
        workspace,
        range(count),
        choices=choices,
        calls=estimate_simulation(count, students).calls,
        spec={"cast": cast},
        by=by,
    )


class SimulationWork(ModelWork):
    """ProctorBot's drafts go unchecked here, so that the cases hold the hints that it would give."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.cast, drafter = job.spec["cast"], self.choices[DRAFTER]
        self.replier = Unchecked(drafter, drafter, "") if drafter.connection else None
        self.stages = {
            pk: stage(pk, self.choices[SCORER]) for pk in {persona["version"] for persona in self.cast}
        }
        self.borrowed = Response.objects.in_bulk(
            [persona["response"] for persona in self.cast if "response" in persona]
        )

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        callers = {"for_student": self.caller, "for_bot": self.caller}
        return {
            at: converse(
                self._student(self.cast[at]),
                self.stages[self.cast[at]["version"]],
                self.replier,
                turns=TURNS,
                **callers,
            )
            for at in positions
        }

    def store(self, results: dict[int, Talk]) -> set[int]:
        cases, versions = [], Version.objects.select_related("item").in_bulk(self.stages)
        for position, talk in results.items():
            persona = self.cast[position]
            borrowed = self.borrowed.get(persona.get("response"))
            shared: dict[str, Any] = {
                "item": versions[persona["version"]].item,
                "conversation": [self.job.pk, position],
                "source": Source.SIMULATED,
                "was_guarded": self.replier is None,
                "lineage": borrowed.lineage if borrowed else uuid4(),
                "persona": self._traits(persona)
                | {"model": self.choices[FIRST_STUDENT + persona["model"]].model},
            }
            spoken = [] if talk.failed else zip(talk.scenes, talk.turns, strict=True)
            cases += [
                case_of(scene, turn.reply, unmet=turn.unmet, **shared) for scene, turn in spoken if turn.reply
            ]
        add_cases(self.job.workspace, cases)
        return {position for position, talk in results.items() if talk.failed}

    def _student(self, persona: dict) -> Student:
        if "response" in persona:
            return EvasiveStudent(self.borrowed[persona["response"]].content, persona["behaviour"])
        return ModelStudent(self.choices[FIRST_STUDENT + persona["model"]], self._traits(persona))

    @staticmethod
    def _traits(persona: dict) -> dict[str, str]:
        if "response" in persona:
            return {"behaviour": persona["behaviour"]}
        return {name: value for name, value in persona.items() if isinstance(value, str)}


def add_real_cases(workspace: Workspace, *, drafts: bool) -> int:
    """With the replies that students got, or with the first drafts behind them."""
    real = ended(Conversation.objects.filter(bot__item__workspace=workspace, link__isnull=False))
    cases = []
    for conversation in real.select_related("bot__item").prefetch_related("turns").order_by("pk"):
        turns = list(conversation.turns.all())
        for index, turn in enumerate(turns):
            drafted = [step["text"] for step in turn.steps if step["name"].startswith("Draft")]
            if reply := turn.reply and ("".join(drafted[-1:]) if drafts else turn.reply):
                scene = Scene.after(conversation.bot.rubric, content_of(conversation, turns[: index + 1]))
                fields = {
                    "source": Source.REAL_DRAFT if drafts else Source.REAL,
                    "was_guarded": not drafts,
                    "lineage": conversation.lineage,
                    "unmet": unmet_numbers(turn.verdicts),
                }
                cases.append(
                    case_of(scene, reply, item=conversation.bot.item, conversation=conversation.pk, **fields)
                )
    return add_cases(workspace, cases)
