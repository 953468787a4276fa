"""Making cases, and adding them to a workspace."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any
from uuid import UUID

from cdp.accounts.models import Workspace
from critique.models import Case
from critique.scene import Scene, to_history
from datasets.content import digest
from datasets.sheets.errors import shortened
from items.models import Item


def case_of(
    scene: Scene, reply: str, *, item: Item | None, conversation: object, copy: int | str = 0, **fields: Any
) -> Case:
    """Makes an unsaved case from a scene and the reply that followed it.

    `conversation` is anything that the cases of one conversation share. `copy` tells apart cases that read
    the same: a sheet's repeated rows, or a draft that was sent unchanged.
    """
    history = to_history(scene.content.lines)
    criteria_words = " ".join(scene.rubric.criteria).split()
    # A key that came in our own export stays as it is, so that importing the export adds nothing.
    group = str(conversation) if re.fullmatch("[0-9a-f]{32}", str(conversation)) else digest(conversation)
    return Case(
        item=item,
        topic=digest(item.pk if item else scene.rubric.problem),
        title=item.title if item else shortened(scene.rubric.problem, 80),
        conversation_key=group,
        key=digest([group, criteria_words, scene.rubric.problem, history, reply, copy]),
        frozen_rubric=asdict(scene.rubric),
        initial_answer=scene.content.initial_answer,
        history=history,
        reply=reply,
        **fields,
    )


def add_cases(workspace: Workspace, cases: Iterable[Case]) -> int:
    """Stores the cases that the workspace does not have yet, and returns how many those were."""
    cases = list(cases)
    before = workspace.cases.count()

    excluded = set(workspace.cases.filter(excluded=True).values_list("topic", flat=True))
    for case in cases:
        case.workspace = workspace
        case.excluded = case.topic in excluded

    # A sheet that was labelled or corrected after its first import labels the cases already here.
    if before:
        for label in (True, False):
            keys = [case.key for case in cases if case.sheet_label is label]
            workspace.cases.filter(key__in=keys).update(sheet_label=label)

    Case.objects.bulk_create(cases, batch_size=500, ignore_conflicts=True)
    return workspace.cases.count() - before


def hold_back(lineage: UUID) -> None:
    """Takes the cases made from a conversation out of use, once it is flagged."""
    Case.objects.filter(lineage=lineage).update(held_back=True)


def guess_conversation(scene: Scene) -> str:
    """A conversation's key for a sheet that gives none. Cases that begin alike get the same."""
    return digest([scene.rubric.problem, scene.content.initial_answer, scene.said_by("student")[:1]])
