"""The judge and the critic's definition that a workspace uses, and changing them."""

from typing import NamedTuple

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, default_model, from_pins
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from critique.built_in_prompts import DEFAULT_DEFINITION
from critique.judge_prompts import current_prompts
from critique.models import JudgePrompt, LabChoice, Validation


class Judge(NamedTuple):
    choice: ModelChoice
    # None for the model-free guard.
    prompt: JudgePrompt | None

    def __str__(self) -> str:
        return f"{self.choice.name} with “{self.prompt}”" if self.prompt else "the model-free guard"

    @property
    def only_reads(self) -> bool:
        """Whether it is the local model with a prompt that asks for no reasoning."""
        return self.choice.is_local_model and self.prompt is not None and not self.prompt.reasons_first

    def runs(self, repeats: int) -> int:
        """How often it judges a case. The guard and the local model have no chance in them."""
        return repeats if self.choice.connection else 1


def judge_in_use(workspace: Workspace) -> Judge:
    """The chosen judge, or the site's default if none was chosen or it can no longer be reached."""
    test = _test_of_chosen_judge(workspace)
    if test and (judge := tested_judge(test)):
        return judge
    return with_default_prompt(workspace, default_model(ModelRole.JUDGE))


def lapsed_judge(workspace: Workspace) -> Validation | None:
    """The chosen judge's test, if it can no longer be reached and the default stands in for it."""
    test = _test_of_chosen_judge(workspace)
    return test if test and not tested_judge(test) else None


def _test_of_chosen_judge(workspace: Workspace) -> Validation | None:
    chosen = (
        LabChoice.objects.select_related("judge__job", "judge__prompt").filter(workspace=workspace).first()
    )
    return chosen.judge if chosen else None


def tested_judge(validation: Validation) -> Judge | None:
    """The judge that a test was of. None if its model can no longer be reached as it was."""
    try:
        [choice] = from_pins(validation.job.pins)
    except Refusal:
        return None
    return Judge(choice, validation.prompt)


def with_default_prompt(workspace: Workspace, choice: ModelChoice) -> Judge:
    if not choice.is_language_model:
        return Judge(choice, None)
    prompts = current_prompts(workspace)
    if choice.is_local_model:
        # Writing reasons takes it many times as long as reading.
        prompts.sort(key=lambda prompt: prompt.reasons_first)
    return Judge(choice, prompts[0])


def use_judge(validation: Validation, *, by: User) -> None:
    """Makes a tested judge the one that new experiments and first guesses use."""
    require_role(by, validation.workspace_id)
    if not tested_judge(validation):
        raise Refusal(
            f"{validation.model} cannot be reached as it was tested, so the judge was not changed. "
            "Its connection was switched off or changed.",
            "unreachable",
        )
    LabChoice.objects.update_or_create(workspace=validation.workspace, defaults={"judge": validation})


def critic_definition(workspace_id: int) -> str:
    """What the critic is told a hint is, in new links and experiments."""
    chosen = LabChoice.objects.filter(workspace=workspace_id)
    return chosen.values_list("critic_prompt__definition", flat=True).first() or DEFAULT_DEFINITION


def give_critic_prompt(validation: Validation, *, by: User) -> None:
    """Makes a tested prompt's definition the critic's."""
    require_role(by, validation.workspace_id)
    if validation.prompt is None:
        raise Refusal("The model-free guard has no prompt to give.", "no_prompt")
    LabChoice.objects.update_or_create(
        workspace=validation.workspace, defaults={"critic_prompt": validation.prompt}
    )
