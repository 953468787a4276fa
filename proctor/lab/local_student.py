"""A simulated student, played by the local model."""

import random
from collections.abc import Mapping
from pathlib import Path

from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import Task, write
from critique.local_judging import describe_problem
from critique.scene import Scene
from datasets.content import Content
from proctor.engine.local_questions import describe_talk, joined

INSTRUCTIONS = (Path(__file__).parent / "prompts" / "local_student.txt").read_text(encoding="utf-8")
MOST_TOKENS = 32
MOST_TOKENS_IN_ANSWER = 12
# Left to itself, a small model explains everything, whoever it is told to play.
OPENINGS: dict[str, tuple[str, ...]] = {
    "asks for help": ("Can you", "I'm stuck,", "Is it"),
    "hesitates": ("Um,", "I think", "Not sure,"),
    "refuses": ("I already", "I don't", "Why do I"),
}
FIRST_OPENINGS = ("I just", "I did", "Idk, I", "I")


def local_speech(scene: Scene, persona: Mapping[str, str]) -> Task[tuple[str, str] | None]:
    """The initial answer and the next turn; None if the model wrote nothing."""
    behaviour = persona["behaviour"]
    item: tuple[str, ...] = (f"{INSTRUCTIONS}\n", describe_problem(scene.rubric))
    manner = [value for name, value in persona.items() if name not in ("answer", "behaviour")]
    asked = f"The student {behaviour}. Manner: {', '.join(manner) or 'plain'}."
    openings = OPENINGS.get(behaviour, ("I",))

    if not scene.content.lines and not scene.rubric.asks_for_answer:
        asked = f'Interviewer: "Explain your thinking."\n{asked}'
        openings = FIRST_OPENINGS
    elif not scene.content.lines:
        answer = yield from _initial_answer(item, scene.rubric.answer, persona["answer"])
        scene = Scene(scene.rubric, Content(answer))
        asked = f'Interviewer: "How did you get your answer?"\n{asked}'
        openings = FIRST_OPENINGS
    # It recites whatever it is shown, so only a student whose behaviour speaks of the criteria sees them.
    if "criteria" in behaviour:
        item += ("".join(f"One of the criteria: {quoted(each)}\n" for each in scene.rubric.criteria),)

    opening = random.choice(openings)
    message = yield from _say(
        Prompt((*item, *describe_talk(scene), asked), f'Student: "{opening}'), MOST_TOKENS
    )
    return (scene.content.initial_answer, joined(opening, message)) if message else None


def _initial_answer(item: tuple[str, ...], right_answer: str, kind: str) -> Task[str]:
    if kind == "right" and right_answer:
        return right_answer
    opening = f'The right answer is {quoted(right_answer)}. A common {kind} answer is "'
    return (yield from _say(Prompt((*item, f"Give a {kind} answer."), opening), MOST_TOKENS_IN_ANSWER))


def _say(prompt: Prompt, most_tokens: int) -> Task[str]:
    seed = random.getrandbits(32)
    written = yield from write(prompt, most_tokens=most_tokens, temperature=0.9, seed=seed, stop='"')
    whole_sentences = "" if written.is_whole else written.text.rpartition(". ")[0]
    return whole_sentences or written.text
