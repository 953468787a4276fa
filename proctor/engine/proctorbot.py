"""What ProctorBot does in one turn: it scores the conversation so far, then stops or asks a question."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, TypeVar

from django.conf import settings

from cdp.connections.calling import Caller, Stopped
from cdp.connections.choices import ModelChoice, Pin, connections_in_use, from_pins
from cdp.connections.models import Connection
from cdp.connections.spending import Room
from cdp.local import batching
from cdp.local.opening import ModelUnavailable
from cdp.refusal import Refusal
from criteria.rubric import Rubric
from critique.scene import Scene
from datasets.content import Content
from proctor.engine.local_distress import distress_task, reads_as_distress
from proctor.engine.questions import Replier, ReplyStep, neutral_question
from proctor.models import Bot
from scoring.engines.scorers import Scorer, Setup
from scoring.engines.verdicts import Flag, Scored, Verdict, flag_for_filters, gravest, unmet_numbers

logger = logging.getLogger(__name__)
T = TypeVar("T")


class EarlierTurn(Protocol):
    @property
    def verdicts(self) -> list[Verdict] | None: ...

    @property
    def target(self) -> int | None: ...


class Setback(NamedTuple):
    """Why a model gave nothing, and whether that may pass by itself."""

    why: str = ""
    may_pass: bool = False


@dataclass
class TurnResult:
    """A turn's score and the reply to it. No reply means that the conversation is over."""

    scored: Scored
    reply: str = ""
    # The number of the criterion that the reply asks about.
    target: int | None = None
    steps: list[ReplyStep] = field(default_factory=list)
    # The drafter or the critic gave nothing usable, as against a draft that was checked and refused.
    model_failed: bool = False
    # It went unscored for a reason that may pass by itself, so it is worth another try.
    may_pass: bool = False

    @property
    def verdicts(self) -> list[Verdict] | None:
        return self.scored.verdicts

    @property
    def unmet(self) -> list[int]:
        return unmet_numbers(self.scored.verdicts)


@dataclass(frozen=True)
class ProctorBot:
    """Takes turns for students and for the hint lab alike. It stores nothing."""

    rubric: Rubric
    scorer: Scorer
    # None means neutral questions only.
    replier: Replier | None
    seconds: float
    most_turns: int
    # Whether the local model reads each turn for distress. A hosted scorer does so as it scores.
    reads_for_distress: bool = False
    # It is sent whole responses, whose earlier turns it has never read.
    only_scores: bool = False

    def read_ahead(self) -> None:
        """Starts what the local model can do before the student has sent anything."""
        if self.replier:
            first_target = _next_target(range(1, len(self.rubric.criteria) + 1), [])
            self.replier.read_ahead(Scene(self.rubric, Content("")), first_target)
        if self.reads_for_distress:
            batching.submit(distress_task(""))

    async def take_turn(self, caller: Caller, content: Content, earlier: Sequence[EarlierTurn]) -> TurnResult:
        """Scores the turn and replies to it. Never raises, and never takes much over `seconds`."""
        result = await self._score_and_reply(caller, content, earlier)
        # Every call holds the student's words, so a block on any of them is a reason to read the turn.
        flag = gravest(result.scored.flag, flag_for_filters(caller.filtered))
        return replace(result, scored=replace(result.scored, flag=flag))

    async def score(self, caller: Caller, content: Content) -> TurnResult:
        """Scores the turn, with no reply. Never raises, and never takes much over `seconds`."""
        deadline = asyncio.get_running_loop().time() + self.seconds
        (flag, unread), (scored, setback) = await asyncio.gather(
            _attempt(self._distress_flag(caller, content), deadline),
            _attempt(self.scorer.score(caller, content), deadline),
        )
        scored = scored or Scored(None, error=setback.why)
        result = TurnResult(replace(scored, flag=gravest(scored.flag, flag or "")), may_pass=setback.may_pass)
        # An unscored turn is read when it is scored.
        if unread.why and scored.verdicts is not None:
            name = "Not read for distress"
            result.steps.append(ReplyStep(code="unread", name=name, text=unread.why, passed=None))
        return result

    async def _distress_flag(self, caller: Caller, content: Content) -> str:
        is_in_distress = self.reads_for_distress and await reads_as_distress(
            caller, content, self.only_scores
        )
        return Flag.DISTRESS.value if is_in_distress else ""

    async def _score_and_reply(
        self, caller: Caller, content: Content, earlier: Sequence[EarlierTurn]
    ) -> TurnResult:
        verdicts = next((turn.verdicts for turn in reversed(earlier) if turn.verdicts), None)
        unmet = unmet_numbers(verdicts) or range(1, len(self.rubric.criteria) + 1)
        aimed_at = [turn.target for turn in earlier]
        is_last = len(earlier) + 1 >= self.most_turns

        scene = Scene(self.rubric, content)
        deadline = asyncio.get_running_loop().time() + self.seconds

        result = TurnResult(Scored(None), target=_next_target(unmet, aimed_at))
        # Drafting starts at once, on a guess at what will still be unmet, so the student waits for less.
        replying = None if is_last else asyncio.create_task(self._reply(caller, scene, result, deadline))
        without_reply = await self.score(caller, content)
        if replying is None:
            return without_reply
        result.scored = without_reply.scored
        result.may_pass = without_reply.may_pass
        result.steps += without_reply.steps

        still_unmet = result.unmet
        if result.scored.verdicts and result.target not in still_unmet:
            replying.cancel()
            await asyncio.wait([replying])
            if self.replier:
                why = f"Criterion {result.target} was just met."
                result.steps.append(ReplyStep(code="discarded", name="Discarded", text=why, passed=None))
            if not still_unmet:
                return TurnResult(result.scored, steps=result.steps)
            result.target = _next_target(still_unmet, aimed_at)
            replying = asyncio.create_task(self._reply(caller, scene, result, deadline))

        result.reply = await replying or neutral_question(scene)
        return result

    async def _reply(self, caller: Caller, scene: Scene, result: TurnResult, deadline: float) -> str | None:
        if self.replier is None:
            return None
        reply, setback = await _attempt(self._draft_and_check(self.replier, caller, scene, result), deadline)
        if reply is None:
            result.model_failed |= bool(setback.why)
            result.steps.append(
                ReplyStep(code="neutral", name="Neutral question instead", text=setback.why, passed=None)
            )
        return reply

    async def _draft_and_check(
        self, replier: Replier, caller: Caller, scene: Scene, result: TurnResult
    ) -> str | None:
        assert result.target
        draft = await replier.draft(caller, scene, [result.target])
        result.model_failed = not draft

        name = f"Draft for criterion {result.target}"
        result.steps.append(
            ReplyStep(code="draft", name=name, text=draft or "", passed=None if draft else False)
        )
        return draft and await replier.checked(caller, scene, draft, result.steps)


def load_proctorbot(bot: Bot, room: Room) -> tuple[ProctorBot, list[ModelChoice]]:
    """Builds the pinned ProctorBot, and lists the models it will call. Raises Refusal if it cannot score."""
    connections = connections_in_use(bot.scorer_pins + bot.reply_pins)
    scorers = callable_models(bot.scorer_pins, connections, room)
    tested_in = bot.tested_in if bot.engine.learns_from_labels else None
    scorer = Setup.stored_in(bot, scorers).scorer(tested_in)

    # Without its drafter or critic the bot asks neutral questions, and scoring goes on.
    repliers = []
    with suppress(Refusal):
        repliers = callable_models(bot.reply_pins, connections, room)
    replier = Replier(repliers[0], repliers[1], bot.hint_definition) if repliers else None

    models = [*scorers, *repliers]
    reads_for_distress = any(model.is_local_model for model in models)
    proctorbot = ProctorBot(
        bot.rubric,
        scorer,
        replier,
        settings.TURN_SECONDS,
        bot.most_turns,
        reads_for_distress,
        bot.only_scores,
    )
    return proctorbot, models


def callable_models(pins: list[Pin], connections: dict[int, Connection], room: Room) -> list[ModelChoice]:
    """Finds the pinned models. Raises Refusal if one is gone, or if the caps allow no call to it."""
    choices = from_pins(pins, connections)
    if why := room.why_refused(choices):
        raise Refusal(why, "capped")
    return choices


def _next_target(unmet: Sequence[int], aimed_at: list[int | None]) -> int:
    """Picks the criterion asked about least. Among equals the last, since later ones tend to be deeper."""
    return min(reversed(unmet), key=aimed_at.count)


async def _attempt(work: Awaitable[T], deadline: float) -> tuple[T | None, Setback]:
    """Awaits the work until the deadline. Returns its result, or why there is none."""
    try:
        async with asyncio.timeout_at(deadline):
            return await work, Setback()
    except TimeoutError:
        return None, Setback("The model took too long.", may_pass=True)
    except Stopped as cause:
        return None, Setback(str(cause), cause.may_pass)
    except Refusal as cause:
        return None, Setback(str(cause), may_pass=isinstance(cause, ModelUnavailable))
    except Exception as error:
        logger.error("A conversation's turn raised %s", type(error).__name__)
        return None, Setback("Something unexpected went wrong.")
