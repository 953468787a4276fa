"""A workspace's judge prompts: the built-in ones, and the versions that people save."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.refusal import Refusal
from critique.built_in_prompts import BUILT_IN_PROMPTS
from critique.models import JudgePrompt


def add_built_in_prompts(workspace: Workspace) -> None:
    """Gives a new workspace the prompts that every workspace starts with."""
    JudgePrompt.objects.bulk_create(JudgePrompt(workspace=workspace, **fields) for fields in BUILT_IN_PROMPTS)


def current_prompts(workspace: Workspace) -> list[JudgePrompt]:
    """Each prompt's latest version, the default first."""
    latest = {prompt.name: prompt for prompt in workspace.judge_prompts.all()}
    return list(latest.values())


@transaction.atomic
def save_prompt(
    workspace: Workspace, *, name: str, definition: str, reasons_first: bool, by: User
) -> JudgePrompt:
    """Adds a version of the named prompt, unless its latest version says the same."""
    require_role(by, workspace.pk)
    workspace.lock()

    latest = workspace.judge_prompts.filter(name=name).last()
    if latest and latest.definition == definition and latest.reasons_first == reasons_first:
        raise Refusal(f"“{latest}” is the latest and says just this, so no version was added.", "unchanged")

    number = latest.number + 1 if latest else 1
    return workspace.judge_prompts.create(
        name=name, number=number, definition=definition, reasons_first=reasons_first, author=by
    )
