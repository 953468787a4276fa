"""Making cases from conversations with simulated students."""

import random
import secrets
from collections.abc import Coroutine, Sequence
from typing import Any
from uuid import uuid4

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model, why_not_in
from cdp.connections.estimates import CostEstimate
from cdp.connections.models import ModelRole
from cdp.jobs.control import create_job, refuse_while_unfinished
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from criteria.models import Version
from critique.lab.cases import add_cases, case_of
from critique.models import Case, Source
from datasets.content import INCORRECT, LABELS, PARTIAL
from datasets.models import Response
from items.models import Item
from proctor.lab.arms import Unchecked
from proctor.lab.roles import WorkWithRoles, calls_to, pins_by_role
from proctor.lab.students import EvasiveStudent, ModelStudent, Student, personas
from proctor.lab.talking import SimulatedConversation, converse, rubric_and_scorer
from proctor.models import DEFAULT_TURNS, Conversation

# ProctorBot does not speak after the last turn, so that turn gives no case and is not played.
TURNS = DEFAULT_TURNS - 1
# A conversation that a pause cuts short starts again, and is paid for again, so few are under way at once.
MOST_AT_ONCE = 40


def _bot_models() -> dict[ModelRole, ModelChoice]:
    return {role: default_model(role) for role in (ModelRole.SCORER, ModelRole.PROCTOR)}


def estimate_simulation(count: int, students: Sequence[ModelChoice]) -> CostEstimate:
    """The most that `count` conversations can cost. The students' models share them evenly."""
    turns = count * TURNS
    bot_calls = [calls_to(model, turns) for model in _bot_models().values()]
    student_calls = [calls_to(model, round(turns / len(students))) for model in students]
    return CostEstimate(bot_calls + student_calls)


def borrow_response(item_id: int, labels: Sequence[str]) -> int | None:
    """Picks a labelled response for a simulated student to say. Once seen, it cannot be sealed."""
    # Raters read the cases that it becomes.
    flagged = Conversation.with_classes.exclude(flag="").values("lineage")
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
    """Starts the job that plays the conversations, unless another simulation is unfinished."""
    require_role(by, workspace.pk)
    workspace.lock()
    refuse_while_unfinished(workspace.jobs.filter(kind="simulation"), "A simulation")

    versions = {version.pk: version.item for item in items if (version := item.versions.first())}
    variations: dict[str, list] = {
        "version": list(versions),
        "model": [student.pin for student in students],
        "behaviour": behaviours,
        "answer": answers,
    }
    cast = personas(count, variations, secrets.randbits(31))
    for persona in cast:
        if persona["model"] is None:
            persona["response"] = _borrow_opening(versions[persona["version"]], persona["answer"])

    bot_models = _bot_models()
    speakers = [each for each in (bot_models[ModelRole.PROCTOR], *students) if each.is_language_model]
    for item in versions.values():
        _require_language_of(item, [bot_models[ModelRole.SCORER], *speakers])

    return create_job(
        "simulation",
        workspace,
        range(count),
        choices=[*bot_models.values(), *students],
        calls=estimate_simulation(count, students).calls,
        spec={"models": pins_by_role(bot_models), "cast": cast},
        by=by,
    )


def _require_language_of(item: Item, models: Sequence[ModelChoice]) -> None:
    if why := why_not_in(item.language, models):
        raise Refusal(f"“{item}”: {why}", "english_only")


def _borrow_opening(item: Item, answer: str) -> int:
    fitting = [PARTIAL] if answer == "right" else [INCORRECT]
    response_id = borrow_response(item.pk, fitting) or borrow_response(item.pk, LABELS)
    if response_id is None:
        raise Refusal(
            f"With no language model, students are built from responses, and “{item}” has none.",
            "no_responses",
        )
    return response_id


class SimulationWork(WorkWithRoles):
    """Plays one conversation for each persona in the job's cast, and stores its cases.

    ProctorBot's drafts go unchecked here, so that the cases hold the hints that it would give.
    """

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.personas = job.spec["cast"]

        drafter = self.model_for(ModelRole.PROCTOR)
        self.replier = Unchecked(drafter, drafter, "") if drafter.is_language_model else None

        scorer = self.model_for(ModelRole.SCORER)
        version_ids = {persona["version"] for persona in self.personas}
        self.scoring = {pk: rubric_and_scorer(pk, scorer) for pk in version_ids}

        response_ids = [persona["response"] for persona in self.personas if "response" in persona]
        self.borrowed = Response.objects.in_bulk(response_ids)

    @property
    def width(self) -> int:
        return min(super().width, MOST_AT_ONCE)

    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        return {position: self._converse(self.personas[position]) for position in positions}

    def store(self, results: dict[int, SimulatedConversation]) -> set[int]:
        versions = Version.objects.select_related("item").in_bulk(self.scoring)
        cases = []
        for position, talk in results.items():
            if not talk.failed:
                version = versions[self.personas[position]["version"]]
                cases += self._cases(position, talk, version.item)

        add_cases(self.job.workspace, cases)
        return {position for position, talk in results.items() if talk.failed}

    def _cases(self, position: int, talk: SimulatedConversation, item: Item) -> list[Case]:
        """Makes a case of each turn that ProctorBot replied to."""
        persona = self.personas[position]
        borrowed = self.borrowed.get(persona.get("response"))
        shared: dict[str, Any] = {
            "item": item,
            "conversation": [self.job.pk, position],
            "source": Source.SIMULATED,
            "was_guarded": self.replier is None,
            "lineage": borrowed.lineage if borrowed else uuid4(),
            "persona": _traits(persona) | {"model": self.pinned(persona["model"]).name},
        }
        turns = zip(talk.scenes, talk.turns, strict=True)
        return [case_of(scene, turn.reply, unmet=turn.unmet, **shared) for scene, turn in turns if turn.reply]

    def _converse(self, persona: dict) -> Coroutine:
        student = self._student(persona)
        rubric, scorer = self.scoring[persona["version"]]
        return converse(
            student, rubric, scorer, self.replier, for_student=self.caller, for_bot=self.caller, turns=TURNS
        )

    def _student(self, persona: dict) -> Student:
        if "response" in persona:
            return EvasiveStudent(self.borrowed[persona["response"]].content, persona["behaviour"])
        return ModelStudent(self.pinned(persona["model"]), _traits(persona))


def _traits(persona: dict) -> dict[str, str]:
    """The words that describe a student. One built from a response has only a behaviour."""
    if "response" in persona:
        return {"behaviour": persona["behaviour"]}
    return {name: value for name, value in persona.items() if isinstance(value, str)}
