"""The models of a simulation or an experiment, stored and found by the role that each plays."""

from collections.abc import Mapping

from cdp.connections.choices import ModelChoice, Pin
from cdp.connections.estimates import Calls
from cdp.connections.models import ModelRole
from cdp.jobs.work import ModelWork

# A typical call in any role: instructions, an item and a short conversation; then a sentence or two.
PROMPT_CHARACTERS = 2500
REPLY_TOKENS = 80


def calls_to(model: ModelChoice, count: int) -> Calls:
    return Calls(model, count, PROMPT_CHARACTERS, REPLY_TOKENS)


def pins_by_role(models: Mapping[ModelRole, ModelChoice]) -> dict[str, Pin]:
    """What a job's spec stores under "models"."""
    return {role.value: model.pin for role, model in models.items()}


class WorkWithRoles(ModelWork):
    """Work whose spec names a model for each role. The job's own pins only list them, in any order."""

    def model_for(self, role: ModelRole) -> ModelChoice:
        return self.pinned(self.job.spec["models"][role.value])

    def pinned(self, pin: Pin) -> ModelChoice:
        """The one of the job's models that a pin names, such as an arm's critic."""
        if pin is None:
            return ModelChoice()
        return next(choice for choice in self.choices if choice.matches(pin))
