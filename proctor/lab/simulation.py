"""Making cases from conversations with simulated students."""

import random
import secrets
from collections.abc import Coroutine, Sequence
from typing import Any
from uuid import uuid4

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model
from cdp.connections.estimates import Calls, CostEstimate
from cdp.connections.models import ModelRole
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from cdp.jobs.work import ModelWork
from cdp.llm.types import ProviderError
from criteria.models import Version
from critique.lab.cases import add_cases, case_of
from critique.models import Source
from datasets.content import INCORRECT, LABELS, PARTIAL
from datasets.models import Response
from items.models import Item
from proctor.lab.arms import Unchecked
from proctor.lab.students import EvasiveStudent, ModelStudent, Student, personas
from proctor.lab.talking import Talk, converse, stage
from proctor.models import DEFAULT_TURNS, Conversation

# ProctorBot does not speak after the last turn, so that turn gives no case and is not played.
TURNS = DEFAULT_TURNS - 1
# A conversation that a pause cuts short starts again, and is paid for again, so few are under way at once.
MOST_AT_ONCE = 40
PROMPT_CHARACTERS, REPLY_TOKENS = 2500, 80
SCORER, DRAFTER, FIRST_STUDENT = 0, 1, 2


def bot_models() -> list[ModelChoice]:
    return [default_model(ModelRole.SCORER), default_model(ModelRole.PROCTOR)]


def estimate_simulation(count: int, students: Sequence[ModelChoice]) -> CostEstimate:
    shares = [(choice, 1.0) for choice in bot_models()] + [(choice, 1 / len(students)) for choice in students]
    return CostEstimate(
        [Calls(each, round(count * TURNS * share), PROMPT_CHARACTERS, REPLY_TOKENS) for each, share in shares]
    )


def borrow_response(item_id: int, labels: Sequence[str]) -> int | None:
    """A labelled response for a simulated student to say. Having been seen, it can no longer be sealed."""
    # Raters read the cases that it becomes.
    flagged = Conversation.objects.exclude(flag="").values("lineage")
    responses = (
        Response.objects.labelled().filter(item=item_id, label__in=labels).exclude(lineage__in=flagged)
    )
    ids = list(responses.values_list("pk", flat=True)[:500])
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
    workspace.lock()
    refuse_while_unfinished(workspace.jobs.filter(kind="simulation"), "A simulation")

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
            persona["response"] = _borrow_opening(versions[persona["version"]], persona["answer"])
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


def _borrow_opening(item: Item, answer: str) -> int:
    fitting = [PARTIAL] if answer == "right" else [INCORRECT]
    response_id = borrow_response(item.pk, fitting) or borrow_response(item.pk, LABELS)
    if response_id is None:
        raise ProviderError(
            f"With no language model, students are built from responses, and “{item}” has none."
        )
    return response_id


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

    @property
    def width(self) -> int:
        return min(super().width, MOST_AT_ONCE)

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        return {position: self._converse(self.cast[position]) for position in positions}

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

    def _converse(self, persona: dict) -> Coroutine:
        student, staged = self._student(persona), self.stages[persona["version"]]
        return converse(
            student, staged, self.replier, for_student=self.caller, for_bot=self.caller, turns=TURNS
        )

    def _student(self, persona: dict) -> Student:
        if "response" in persona:
            return EvasiveStudent(self.borrowed[persona["response"]].content, persona["behaviour"])
        return ModelStudent(self.choices[FIRST_STUDENT + persona["model"]], self._traits(persona))

    @staticmethod
    def _traits(persona: dict) -> dict[str, str]:
        if "response" in persona:
            return {"behaviour": persona["behaviour"]}
        return {name: value for name, value in persona.items() if isinstance(value, str)}
