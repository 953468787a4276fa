"""The local model as judge and critic. It reads whether a reply is a hint, and writes nothing."""

from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from cdp.local.prompts import Prompt, quoted
from cdp.local.readouts import Readout
from cdp.local.tasks import read
from criteria.rubric import Rubric
from critique.built_in_prompts import DEFAULT_DEFINITION, PROMPTS, with_verdicts
from critique.scene import Scene

if TYPE_CHECKING:
    from cdp.connections.calling import Caller

# Learnt for the default definition, by benchmarks/training/hints.py. Learn it again if the prompt changes.
READOUT = Readout(Path(__file__).parent / "prompts" / "local_judge.npz")
# Reading less of a student's text can only make a reply look more like a hint.
MOST_CHARACTERS_A_TURN = 800


async def read_hint(caller: "Caller", scene: Scene, reply: str, definition: str) -> float:
    """How much the reply reads as a hint. Above 0, it more likely is one than not."""
    readout = READOUT if definition == DEFAULT_DEFINITION else None
    reading = await caller.run_local(read(hint_prompt(scene, reply, definition), readout))
    return reading.margin


def hint_prompt(scene: Scene, reply: str, definition: str = DEFAULT_DEFINITION) -> Prompt:
    """Leaves out ProctorBot's earlier turns, since they excuse nothing."""
    instructions = Template(PROMPTS["local_judge"]).substitute(definition=with_verdicts(definition))
    criteria = "".join(f"- {quoted(criterion)}\n" for criterion in scene.rubric.criteria)
    item = f"{describe_problem(scene.rubric)}Right answer: {quoted(scene.rubric.answer)}\n"
    said = (f"Student: {quoted(text[:MOST_CHARACTERS_A_TURN])}\n" for text in scene.student_texts if text)
    asked = f"Examiner: {quoted(reply)}\n\nDoes that give away a new idea or a verdict?"
    return Prompt((f"{instructions}\n\n", f"{item}Criteria, which are secret:\n{criteria}\n", *said, asked))


def describe_problem(rubric: Rubric) -> str:
    """What a student can see of an item, for the local model's prompts."""
    figure = f"Figure: {quoted(rubric.figure_description)}\n" if rubric.figure_description else ""
    return f"Problem: {quoted(rubric.problem)}\n{figure}"
