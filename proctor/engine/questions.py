"""A student's next question: a draft that the critic and the guard passed, or a neutral one."""

import random
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Literal, TypedDict

from django.utils.translation import gettext_noop
from pydantic import BaseModel

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from cdp.llm.types import ModelRequest, ShortText
from cdp.local import batching
from cdp.local.tasks import read, write
from cdp.refusal import Refusal
from cdp.text.languages import noting_spanish
from cdp.ui.translating import translated
from criteria.rubric import Rubric
from critique.guard.check import find_leak
from critique.judging import Opinion, ask_critic, ask_guard
from critique.local_judging import READOUT, hint_prompt
from critique.scene import Scene
from proctor.engine.local_questions import (
    CUT_SHORT,
    draft_prompt,
    freshest_openings,
    replacement_prompt,
    write_draft,
    write_replacement,
)
from scoring.engines.llm_scorer import describe_item

PROMPT = Template((Path(__file__).parent / "prompts" / "proctor.txt").read_text(encoding="utf-8"))
SPANISH_NOTE = (Path(__file__).parent / "prompts" / "proctor_in_spanish.txt").read_text(encoding="utf-8")
LONGEST_REPLY = 450
_ABOUT_MARKING = re.compile(r"criteri(on|a|o)|r[uú]bric", re.IGNORECASE)

OPENING = gettext_noop("How did you get your answer? Explain your thinking in your own words.")
OPENING_WITHOUT_ANSWER = gettext_noop("Read the problem, then explain your thinking in your own words.")
CLOSING = gettext_noop("Thank you for explaining your thinking. You have finished, and can close this page.")
# A pupil may have more problems to do.
CLOSING_IN_CLASS = gettext_noop("Thank you for explaining your thinking.")

# Neutral questions, which give nothing away, whatever the item.
QUESTIONS = (
    gettext_noop("Thanks. Can you tell me more about why you did it that way?"),
    gettext_noop("How would you explain this to a classmate who has not seen it before?"),
    gettext_noop("What makes you sure of your answer?"),
    gettext_noop("Pick one step that you took. Why does it work?"),
    gettext_noop("Suppose that a friend disagreed with you. What would you say to convince them?"),
    gettext_noop("Is there anything that you thought about but have not written down yet?"),
    gettext_noop("Can you take me through it again, saying why as you go?"),
    gettext_noop("What was the most important thing that you noticed, and why did it matter?"),
    gettext_noop("How did you decide what to do first?"),
    gettext_noop("I am interested in your own thinking, even if you are unsure. What else can you tell me?"),
)

StepCode = Literal[
    "draft", "critic", "replacement", "critic_on_replacement", "guard", "discarded", "neutral", "unread"
]


class ReplyStep(TypedDict):
    """One thing that happened on the way to a reply, kept for the creator."""

    # Code finds a step by this. The name is only shown.
    code: StepCode
    name: str
    text: str
    passed: bool | None


class NoCritique(Refusal):
    """The critic gave no verdict on a reply."""


class DraftQuestion(BaseModel):
    question: ShortText


@dataclass(frozen=True)
class Replier:
    """Drafts a question with one model, and checks it with another and with the guard."""

    drafter: ModelChoice
    critic: ModelChoice
    definition: str

    def read_ahead(self, scene: Scene, target: int) -> None:
        """Has the local model read its instructions and the item, which the first turn then need not."""
        if self.drafter.is_local_model:
            batching.submit(write(draft_prompt(scene, target), most_tokens=1))
        if self.critic.is_local_model:
            batching.submit(write(replacement_prompt(scene), most_tokens=1))
            batching.submit(read(hint_prompt(scene, ""), READOUT))

    async def draft(self, caller: Caller, scene: Scene, targets: Sequence[int]) -> str | None:
        """Asks for a question about these criteria. Returns None if the model gave none."""
        if not self.drafter.works_in(scene.rubric.language):
            return None
        if self.drafter.is_local_model:
            return await write_draft(caller, scene, targets) or None

        aim = [f"criterion_{number}" for number in targets]
        instructions = PROMPT.substitute(item=describe_item(scene.rubric))
        instructions = noting_spanish(instructions, scene.rubric.language, SPANISH_NOTE)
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

    async def replacements(self, caller: Caller, scene: Scene, opinion: Opinion) -> AsyncIterator[str]:
        """What may take a stopped draft's place. The local model writes each only once it is needed."""
        if self.critic.is_local_model:
            for opening in freshest_openings(scene):
                yield await write_replacement(caller, scene, opening)
        elif opinion.is_hint and opinion.replacement.strip():
            yield opinion.replacement.strip()

    async def critique(self, caller: Caller, scene: Scene, reply: str) -> Opinion:
        opinion = await ask_critic(caller, self.critic, scene, reply, definition=self.definition)
        if opinion.is_hint is None:
            raise NoCritique(f"The critic gave no verdict. {opinion.reason}", "no_critique")
        return opinion

    async def checked(self, caller: Caller, scene: Scene, draft: str, steps: list[ReplyStep]) -> str | None:
        """Returns the draft or a replacement once every check has passed it. Raises NoCritique."""
        opinion = await self.critique(caller, scene, draft)
        steps.append(_check_step("critic", "Critic", opinion))
        if not opinion.is_hint and await _passes_guard(scene, draft, steps):
            return draft

        async for reply in self.replacements(caller, scene, opinion):
            steps.append(ReplyStep(code="replacement", name="Replacement", text=reply, passed=None))
            opinion = await self.critique(caller, scene, reply)
            steps.append(_check_step("critic_on_replacement", "Critic, on the replacement", opinion))
            if not opinion.is_hint and await _passes_guard(scene, reply, steps):
                return reply
        return None


async def _passes_guard(scene: Scene, reply: str, steps: list[ReplyStep]) -> bool:
    fault = _fault_of_form(scene, reply)
    opinion = Opinion(True, fault) if fault else await ask_guard(scene, reply, wait=False)
    steps.append(_check_step("guard", "Guard", opinion))
    return not opinion.is_hint


def neutral_question(scene: Scene) -> str:
    """Chooses a neutral question that the guard passes, if there is one."""
    questions = stock_questions(scene)
    # A plain word such as "first" or "sure" can be the very idea that an item's criteria ask for.
    safe = (each for each in questions if not find_leak(scene.rubric, scene.student_texts, each, None))
    return next(safe, questions[0])


def stock_questions(scene: Scene) -> list[str]:
    """Lists the neutral questions not yet asked, in an order that varies from student to student."""
    asked = scene.said_by("proctor")
    questions = neutral_questions(scene.rubric.language)
    fresh = [question for question in questions if question not in asked] or questions
    return random.Random(str(scene.student_texts)).sample(fresh, len(fresh))


def opening_question(rubric: Rubric) -> str:
    return translated(OPENING if rubric.asks_for_answer else OPENING_WITHOUT_ANSWER, rubric.language)


@cache
def neutral_questions(language: str) -> tuple[str, ...]:
    return tuple(translated(question, language) for question in QUESTIONS)


def _check_step(code: StepCode, name: str, opinion: Opinion) -> ReplyStep:
    return ReplyStep(code=code, name=name, text=opinion.reason, passed=not opinion.is_hint)


def _fault_of_form(scene: Scene, reply: str) -> str:
    if len(reply) > LONGEST_REPLY:
        return "It is too long for a question."
    if reply.endswith(CUT_SHORT):
        return "It was cut short."
    if _ABOUT_MARKING.search(reply) and not _ABOUT_MARKING.search(scene.rubric.problem):
        return "It speaks of the criteria."
    return "It has been asked already." if reply in scene.said_by("proctor") else ""
