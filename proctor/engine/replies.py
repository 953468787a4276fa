"""ProctorBot's reply: a draft, then self-critique, then the guard. A student gets nothing unchecked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import TypedDict

from pydantic import BaseModel

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from cdp.llm.types import ModelRequest, ProviderError, ShortText
from critique.judging import Opinion, ask_critic, ask_guard
from critique.scene import Scene
from scoring.engines.llm_scorer import describe_item

PROMPT = Template((Path(__file__).parent / "prompts" / "proctor.txt").read_text(encoding="utf-8"))
LONGEST_REPLY = 450
_ABOUT_MARKING = re.compile(r"criteri(on|a)|rubric", re.IGNORECASE)


class ReplyStep(TypedDict):
    """One thing that happened on the way to a reply, kept for the creator."""

    name: str
    text: str
    passed: bool | None


class NoCritique(ProviderError):
    pass


class DraftQuestion(BaseModel):
    question: ShortText


@dataclass(frozen=True)
class Replier:
    drafter: ModelChoice
    critic: ModelChoice
    definition: str

    async def draft(self, caller: Caller, scene: Scene, targets: Sequence[int]) -> str | None:
        aim = [f"criterion_{number}" for number in targets]
        instructions = PROMPT.substitute(item=describe_item(scene.rubric))
        request = ModelRequest(
            self.drafter.model,
            instructions,
            scene.as_json(aim_at=aim),
            DraftQuestion,
            temperature=0.7,
            max_tokens=600,
        )
        reply = (await caller.ask(self.drafter, request)).value
        return (reply.question.strip() or None) if isinstance(reply, DraftQuestion) else None

    async def critique(self, caller: Caller, scene: Scene, reply: str) -> Opinion:
        opinion = await ask_critic(caller, self.critic, scene, reply, definition=self.definition)
        if opinion.is_hint is None:
            raise NoCritique(f"The critic gave no verdict. {opinion.reason}")
        return opinion

    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        """The draft or its replacement once every check has passed it, or else None. Raises NoCritique."""
        reply, opinion = draft, await self.critique(caller, scene, draft)
        steps.append(_step("Critic", opinion))
        if opinion.is_hint and (reply := opinion.replacement.strip()):
            steps.append(ReplyStep(name="Replacement", text=reply, passed=None))
            opinion = await self.critique(caller, scene, reply)
            steps.append(_step("Critic, on the replacement", opinion))
        if opinion.is_hint:
            return None
        fault = _fault_of_form(scene, reply)
        opinion = Opinion(True, fault) if fault else await ask_guard(scene, reply, wait=False)
        steps.append(_step("Guard", opinion))
        return None if opinion.is_hint else reply


def _step(name: str, opinion: Opinion) -> ReplyStep:
    return ReplyStep(name=name, text=opinion.reason, passed=not opinion.is_hint)


def _fault_of_form(scene: Scene, reply: str) -> str:
    if len(reply) > LONGEST_REPLY:
        return "It is too long for a question."
    if _ABOUT_MARKING.search(reply) and not _ABOUT_MARKING.search(scene.rubric.problem):
        return "It speaks of the criteria."
    return "It has been asked already." if reply in scene.said_by("proctor") else ""
