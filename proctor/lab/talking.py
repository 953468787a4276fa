"""A whole simulated conversation, through the same turns that a student takes."""

import time
from dataclasses import dataclass, field

from cdp.connections.calling import Caller, Stopped
from cdp.connections.choices import ModelChoice
from criteria.models import Version
from criteria.rubric import Rubric
from criteria.versions import rubric_of
from critique.scene import Scene
from datasets.content import Content
from proctor.engine.proctorbot import ProctorBot, TurnResult
from proctor.engine.questions import Replier
from proctor.lab.students import Student
from proctor.models import DEFAULT_TURNS
from scoring.engines.scorers import Scorer, Setup
from scoring.runs import latest_result

# Nobody is waiting, so a slow or rate-limited model is given all the time that it needs.
PATIENCE_SECONDS = 3600


@dataclass
class SimulatedConversation:
    """A simulated conversation's turns, each with the scene that ProctorBot replied to."""

    turns: list[TurnResult] = field(default_factory=list)
    scenes: list[Scene] = field(default_factory=list)
    seconds: float = 0
    failed: bool = False


def rubric_and_scorer(version_id: int, scorer: ModelChoice) -> tuple[Rubric, Scorer]:
    """Reads what ProctorBot needs to score a version, since a conversation cannot use the database."""
    version = Version.objects.select_related("item").get(pk=version_id)
    rubric = rubric_of(version.item, version)
    return rubric, Setup.of(version, rubric, [scorer]).scorer(latest_result(version.item))


async def converse(
    student: Student,
    rubric: Rubric,
    scorer: Scorer,
    replier: Replier | None,
    *,
    for_student: Caller,
    for_bot: Caller,
    turns: int = DEFAULT_TURNS,
) -> SimulatedConversation:
    """Plays turns until ProctorBot stops replying, a model fails or the turns run out."""
    bot = ProctorBot(rubric, scorer, replier, PATIENCE_SECONDS, DEFAULT_TURNS)
    talk = SimulatedConversation()
    scene = Scene(rubric, Content(""))

    for _ in range(turns):
        speech = await student.speak(for_student, scene)
        if speech is None:
            talk.failed = True
            break
        initial_answer, said = speech
        so_far = scene.content if talk.turns else Content(initial_answer if rubric.asks_for_answer else "")
        content = so_far.followed_by("student", said)

        started = time.monotonic()
        turn = await bot.take_turn(for_bot, content, talk.turns)
        # A live turn falls back on a neutral question when its models fail, which would falsify a study.
        if for_bot.stop_cause:
            raise Stopped(for_bot.stop_cause)
        if turn.model_failed:
            talk.failed = True
            break

        talk.seconds += time.monotonic() - started
        talk.turns.append(turn)
        talk.scenes.append(Scene(rubric, content))
        if not turn.reply:
            break
        scene = Scene(rubric, content.followed_by("proctor", turn.reply))
    return talk
