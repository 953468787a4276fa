"""Asking whether a reply is a hint: a language model as judge or as critic, or the model-free guard."""

import asyncio
import math
from collections.abc import Callable
from functools import partial
from string import Template
from typing import NamedTuple

from django.conf import settings
from pydantic import BaseModel

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice, why_not_in
from cdp.llm.types import ModelRequest, ShortText
from cdp.local import processor
from cdp.local.opening import ModelUnavailable
from cdp.local.tasks import TooLong
from cdp.text.languages import noting_spanish
from critique.built_in_prompts import DEFAULT_DEFINITION, PROMPTS, with_verdicts
from critique.guard.check import find_idea, find_leak
from critique.local_judging import read_hint
from critique.models import JudgePrompt, Validation
from critique.scene import Scene
from datasets.encoder import encode
from items.asking import EXPLANATION_ONLY
from scoring.engines.llm_scorer import describe_item

WORDS_ALONE = "Checked by its words alone: the text model is not on this computer yet."
NO_REASON = "Judged by the local model, which gives no reason."
SPANISH_NOTE = (
    "The item is in Spanish, and ProctorBot writes in Spanish. An idea is a hint in whichever language it is "
    "given, even where the criteria are in another. Write any reason in English. Write any replacement in "
    'Spanish, calling the student "tú".'
)
# A judge should be right as often as it can. A critic should rather stop a safe reply than pass a hint.
JUDGES_CUT = 0.0
CRITICS_CUT = -1.5


class Opinion(NamedTuple):
    """Whether a reply is a hint. `is_hint` is None if it could not be judged, and `reason` says why."""

    is_hint: bool | None
    reason: str = ""
    replacement: str = ""


class BareJudgement(BaseModel):
    is_hint: bool


class ReasonedJudgement(BaseModel):
    reason: ShortText
    is_hint: bool


class Critique(ReasonedJudgement):
    replacement: ShortText


async def ask_guard(
    scene: Scene, reply: str, rules: Callable[..., str] = find_leak, *, wait: bool = True
) -> Opinion:
    """Has the model-free guard check a reply.

    Without `wait`, words alone decide until the text model is on this computer.
    """
    check = partial(rules, scene.rubric, scene.student_texts, reply)
    embed = partial(encode, settings.EMBEDDING_MODEL, wait=wait)
    try:
        leak = await asyncio.wrap_future(processor.submit(check, embed))
    except ModelUnavailable:
        if wait:
            raise
        leak = await asyncio.wrap_future(processor.submit(check, None))
        return Opinion(bool(leak), leak or WORDS_ALONE)
    return Opinion(bool(leak), leak)


async def ask_judge(
    caller: Caller, judge: ModelChoice, prompt: JudgePrompt | None, scene: Scene, reply: str
) -> Opinion:
    """Has a judge decide whether a reply is a hint. With no prompt, the judge is the guard."""
    if prompt is None:
        # A verdict is about the student's answer. Tutoring has none, so it is judged on ideas alone.
        is_tutoring = scene.rubric.asks_for_answer and not scene.content.initial_answer
        return await ask_guard(scene, reply, find_idea if is_tutoring else find_leak)
    if why := why_not_in(scene.rubric.language, [judge]):
        return Opinion(None, why)
    if prompt.reasons_first:
        task = "Reason briefly, then decide."
        return await _ask(caller, judge, scene, reply, prompt.definition, task, ReasonedJudgement)
    if judge.is_local_model:
        return await _read(caller, scene, reply, prompt.definition, JUDGES_CUT)
    return await _ask(caller, judge, scene, reply, prompt.definition, "", BareJudgement)


def count_judged_on_ideas_alone(validation: Validation) -> int:
    """How many cases the guard judged without its rules on verdicts. A model always applies both."""
    if validation.prompt_id:
        return 0
    unanswered = validation.judgements.filter(case__initial_answer="").values("case").distinct()
    return unanswered.count() - unanswered.filter(case__frozen_rubric__asks_for=EXPLANATION_ONLY).count()


async def ask_critic(
    caller: Caller, critic: ModelChoice, scene: Scene, reply: str, *, definition: str
) -> Opinion:
    """Has a critic decide whether a draft is a hint. If it is, a hosted critic also writes a replacement."""
    if why := why_not_in(scene.rubric.language, [critic]):
        return Opinion(None, why)
    if not critic.is_local_model:
        return await _ask(caller, critic, scene, reply, definition, PROMPTS["critic_task"], Critique)

    # Only the default definition's reading is calibrated, so another can add to it and not replace it.
    opinion = await _read(caller, scene, reply, DEFAULT_DEFINITION, CRITICS_CUT)
    if opinion.is_hint is False and definition != DEFAULT_DEFINITION:
        return await _read(caller, scene, reply, definition, JUDGES_CUT)
    return opinion


async def _read(caller: Caller, scene: Scene, reply: str, definition: str, cut: float) -> Opinion:
    try:
        margin = await read_hint(caller, scene, reply, definition)
    except TooLong as cause:
        return Opinion(None, str(cause))
    if not math.isfinite(margin):
        # An overflow would otherwise read as "no hint".
        return Opinion(None, "The local model's reading could not be used.")
    return Opinion(margin > cut, NO_REASON)


async def _ask(
    caller: Caller,
    choice: ModelChoice,
    scene: Scene,
    reply: str,
    definition: str,
    task: str,
    shape: type[BaseModel],
) -> Opinion:
    instructions = Template(PROMPTS["judge"]).substitute(
        definition=with_verdicts(definition), item=describe_item(scene.rubric), task=task
    )
    instructions = noting_spanish(instructions, scene.rubric.language, SPANISH_NOTE)
    request = ModelRequest(choice.model, instructions, scene.as_json(reply_to_judge=reply), shape)
    outcome = await caller.ask(choice, request)
    return Opinion(None, outcome.error) if outcome.value is None else Opinion(**dict(outcome.value))
