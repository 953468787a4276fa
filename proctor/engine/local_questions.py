"""Questions written by the local model: ProctorBot's draft, and the critic's replacements."""

import random
import re
from collections.abc import Sequence
from pathlib import Path

from cdp.connections.calling import Caller
from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import Task, write
from critique.local_judging import MOST_CHARACTERS_A_TURN, describe_problem
from critique.scene import Scene

DRAFT = (Path(__file__).parent / "prompts" / "local_draft.txt").read_text(encoding="utf-8")
REPLACEMENT = (Path(__file__).parent / "prompts" / "local_replacement.txt").read_text(encoding="utf-8")

# A student waits for each token.
MOST_TOKENS = 28
MOST_REPLACEMENTS = 3
CUT_SHORT = "…"
# Each keeps to the guard's form, and points back at the student.
OPENINGS = (
    "Why did you",
    "What do you mean by",
    "How did you decide",
    "Why do you think",
    "What made you",
    "How do you know",
)
_ASK = "Ask your question."
_START = 'Interviewer: "'
_NEEDS_NO_SPACE = re.compile(r"[,.]|['’](?:m|d|ve|ll|re)\b")
_SPEAKERS = {"student": "Student", "proctor": "Interviewer"}


async def write_draft(caller: Caller, scene: Scene, targets: Sequence[int]) -> str:
    """A question that aims at one of these criteria. It is empty if the model wrote nothing."""
    prompt = draft_prompt(scene, random.choice(targets))
    return await caller.run_local(write_question(prompt, temperature=0.7))


async def write_replacement(caller: Caller, scene: Scene, opening: str) -> str:
    """A question written without sight of the answer or the criteria, which it therefore cannot quote."""
    return await caller.run_local(write_question(replacement_prompt(scene, opening)))


def freshest_openings(scene: Scene) -> list[str]:
    """An opening for each replacement that may be tried. Those that this student has not met come first."""
    asked = scene.said_by("proctor")
    freshest = sorted(OPENINGS, key=lambda opening: sum(each.startswith(opening) for each in asked))
    return freshest[:MOST_REPLACEMENTS]


def draft_prompt(scene: Scene, target: int) -> Prompt:
    secret = f"Secret idea: {quoted(scene.rubric.criteria[target - 1])}\n"
    parts = (f"{DRAFT}\n", describe_problem(scene.rubric), secret, *describe_talk(scene), _ASK)
    return Prompt(parts, _START)


def replacement_prompt(scene: Scene, opening: str = "") -> Prompt:
    parts = (f"{REPLACEMENT}\n", describe_problem(scene.rubric), *describe_talk(scene), _ASK)
    return Prompt(parts, _START + opening)


def describe_talk(scene: Scene) -> list[str]:
    """The conversation, a line to a part, so that the next turn reads only what is new."""
    said = [("Student's answer", scene.content.initial_answer)] if scene.rubric.asks_for_answer else []
    said += [(_SPEAKERS[line.role], line.text) for line in scene.content.lines]
    return [f"{speaker}: {quoted(text[:MOST_CHARACTERS_A_TURN])}\n" for speaker, text in said]


def joined(opening: str, written: str) -> str:
    """A forced opening with what the model wrote after it, which has lost its leading space."""
    space = "" if _NEEDS_NO_SPACE.match(written) else " "
    return f"{opening}{space}{written}".strip()


def write_question(prompt: Prompt, temperature: float = 0) -> Task[str]:
    seed = random.getrandbits(32)
    written = yield from write(prompt, most_tokens=MOST_TOKENS, temperature=temperature, seed=seed, stop="?")

    text = joined(prompt.opening.removeprefix(_START), written.text).partition("\n")[0].strip()
    if not written.is_whole:
        return text + CUT_SHORT
    # It stopped before its question mark, unless it closed the quotation by itself.
    return text.removesuffix('"') if not text or text.endswith(('."', '!"', ".")) else f"{text}?"
