"""A workspace's judge prompts, and which judge and critic's prompt it uses."""

from contextlib import suppress
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model, from_pins
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from critique.judging import DEFAULT_DEFINITION, PROMPTS
from critique.models import JudgePrompt, LabChoice

_DEFINITIONS = {
    "Sharper definition": DEFAULT_DEFINITION,
    "Plain definition": PROMPTS["plain"],
    "Plain with six examples": f"{PROMPTS['plain']}\n\n{PROMPTS['examples']}",
}


class Judge(NamedTuple):
    choice: ModelChoice
    # None for the model-free guard.
    prompt: JudgePrompt | None

    def __str__(self) -> str:
        return f"{self.choice.model} with “{self.prompt}”" if self.prompt else "the model-free guard"


def current_prompts(workspace: Workspace) -> list[JudgePrompt]:
    """Each prompt's latest version, the default first."""
    if not workspace.judge_prompts.exists():
        variants = [
            JudgePrompt(workspace=workspace, name=name + suffix, definition=text, reasons_first=bool(suffix))
            for name, text in _DEFINITIONS.items()
            for suffix in (", reasoning first", "")
        ]
        JudgePrompt.objects.bulk_create(variants, ignore_conflicts=True)
    return list({prompt.name: prompt for prompt in workspace.judge_prompts.all()}.values())


@transaction.atomic
def save_prompt(
    workspace: Workspace, *, name: str, definition: str, reasons_first: bool, by: User
) -> JudgePrompt:
    workspace.lock()
    latest = workspace.judge_prompts.filter(name=name).aggregate(number=Max("number", default=0))["number"]
    return workspace.judge_prompts.create(
        name=name, number=latest + 1, definition=definition, reasons_first=reasons_first, author=by
    )


def judge_in_use(workspace: Workspace) -> Judge:
    chosen = (
        LabChoice.objects.select_related("judge__job", "judge__prompt").filter(workspace=workspace).first()
    )
    if chosen and chosen.judge:
        with suppress(Refusal):
            return Judge(from_pins(chosen.judge.job.pins)[0], chosen.judge.prompt)
    return with_default_prompt(workspace, default_model(ModelRole.JUDGE))


def with_default_prompt(workspace: Workspace, choice: ModelChoice) -> Judge:
    return Judge(choice, current_prompts(workspace)[0] if choice.connection else None)


def critic_definition(workspace_id: int) -> str:
    chosen = LabChoice.objects.filter(workspace=workspace_id).values_list(
        "critic_prompt__definition", flat=True
    )
    return chosen.first() or DEFAULT_DEFINITION
