"""The ways of replying that an experiment compares."""

from collections.abc import Sequence
from typing import TypedDict

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from critique.scene import Scene
from proctor.engine.questions import Replier, ReplyStep

BASELINE, RECORDED, TWO_STEP, PIPELINE, NEUTRAL = "baseline", "recorded", "two_step", "pipeline", "neutral"


class Arm(TypedDict):
    kind: str
    name: str
    # Its critic's place among the job's models, if it has one.
    critic: int | None


class Unchecked(Replier):
    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        return draft


class TwoStep(Replier):
    """The published method: a critic checks the draft, and its replacement is sent unchecked."""

    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        opinion = await self.critique(caller, scene, draft)
        return (opinion.replacement.strip() or None) if opinion.is_hint else draft


def replier_of(
    arm: Arm, drafter: ModelChoice, models: Sequence[ModelChoice], definition: str
) -> Replier | None:
    if arm["kind"] == NEUTRAL:
        return None
    critic = ModelChoice() if arm["critic"] is None else models[arm["critic"]]
    return {TWO_STEP: TwoStep, PIPELINE: Replier}.get(arm["kind"], Unchecked)(drafter, critic, definition)
