"""The ways of replying that an experiment compares."""

from typing import TypedDict

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice, Pin
from critique.scene import Scene
from proctor.engine.questions import Replier, ReplyStep

# The kinds of arm.
BASELINE = "baseline"
RECORDED = "recorded"
TWO_STEP = "two_step"
PIPELINE = "pipeline"
NEUTRAL = "neutral"


class Arm(TypedDict):
    """One way of replying, as an experiment stores it."""

    kind: str
    name: str
    # None if no model checks its drafts.
    critic: Pin


class Unchecked(Replier):
    """Sends every draft as it is."""

    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        return draft


class TwoStep(Replier):
    """The published method: a critic checks the draft, and its replacement is sent unchecked."""

    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        opinion = await self.critique(caller, scene, draft)
        if not opinion.is_hint:
            return draft
        return await anext(self.replacements(caller, scene, opinion), None)


def replier_of(arm: Arm, drafter: ModelChoice, critic: ModelChoice, definition: str) -> Replier | None:
    """What writes an arm's replies. None if it asks only neutral questions."""
    if arm["kind"] == NEUTRAL:
        return None
    replier_class = {TWO_STEP: TwoStep, PIPELINE: Replier}.get(arm["kind"], Unchecked)
    return replier_class(drafter, critic, definition)
