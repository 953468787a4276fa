"""Changing which judge a workspace uses, and what its prompts say."""

from django.db import transaction

from cdp.accounts.models import User, Workspace
from cdp.connections.choices import from_pins
from cdp.refusal import Refusal
from critique.choices import save_prompt
from critique.models import JudgePrompt, LabChoice, Validation


def is_on_offer(validation: Validation) -> bool:
    """Whether the tested model can still be reached as it was."""
    try:
        from_pins(validation.job.pins)
    except Refusal:
        return False
    return True


def use_judge(validation: Validation) -> None:
    """Makes a tested judge the one that new experiments and first guesses use."""
    if not is_on_offer(validation):
        raise Refusal(
            f"{validation.model} cannot be reached as it was tested, so the judge was not changed. "
            "Its connection was switched off or changed.",
            "unreachable",
        )
    LabChoice.objects.update_or_create(workspace=validation.workspace, defaults={"judge": validation})


def lapsed_judge(workspace: Workspace) -> Validation | None:
    """The chosen judge, if it can no longer be reached and the default stands in for it."""
    choices = LabChoice.objects.select_related("judge__job", "judge__prompt")
    chosen = choices.filter(workspace=workspace).first()
    return chosen.judge if chosen and chosen.judge and not is_on_offer(chosen.judge) else None


def give_critic_prompt(validation: Validation) -> None:
    if validation.prompt is None:
        raise Refusal("The model-free guard has no prompt to give.", "no_prompt")
    LabChoice.objects.update_or_create(
        workspace=validation.workspace, defaults={"critic_prompt": validation.prompt}
    )


@transaction.atomic
def save_version(
    workspace: Workspace, *, name: str, definition: str, reasons_first: bool, by: User
) -> JudgePrompt:
    """Adds a version of the named prompt, unless its latest version says the same."""
    workspace.lock()
    latest = workspace.judge_prompts.filter(name=name).last()
    if latest and latest.definition == definition and latest.reasons_first == reasons_first:
        raise Refusal(f"“{latest}” is the latest and says just this, so no version was added.", "unchanged")
    return save_prompt(workspace, name=name, definition=definition, reasons_first=reasons_first, by=by)
