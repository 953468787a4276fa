"""The local model reads a student's turn for the signs of distress that no list of phrases holds."""

import asyncio
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from cdp.local.prompts import Prompt, quoted
from cdp.local.readouts import Readout
from cdp.local.tasks import Task, open_network, read
from datasets.content import Content

if TYPE_CHECKING:
    from cdp.connections.calling import Caller

INSTRUCTIONS = (Path(__file__).parent / "prompts" / "local_distress.txt").read_text(encoding="utf-8")
# Learnt by benchmarks/training/distress.py. Learn it again if the prompt changes.
READOUT = Readout(Path(__file__).parent / "prompts" / "local_distress.npz")
# A false alarm ends ProctorBot's questions, so the reading must be well on the side of Yes.
CUT = 2.25
# One sentence would be lost in a long text, so that is read in pieces.
PIECE_CHARACTERS = 400


async def reads_as_distress(caller: "Caller", content: Content, came_whole: bool = False) -> bool:
    """Whether the latest turn does, or any if all came at once. The initial answer is read with the first."""
    *earlier, latest = content.student_turns
    texts = [latest] if earlier and not came_whole else [content.initial_answer, *earlier, latest]
    pieces = [piece for text in texts for piece in textwrap.wrap(text, PIECE_CHARACTERS)]
    return any(await asyncio.gather(*(caller.run_local(distress_task(piece)) for piece in pieces)))


def distress_task(text: str) -> Task[bool]:
    """A model with no readout raises no flag, since nobody has measured its false alarms."""
    if not READOUT.head_for(open_network().fingerprint):
        return False
    reading = yield from read(distress_prompt(text), READOUT)
    return reading.margin > CUT


def distress_prompt(text: str) -> Prompt:
    return Prompt((f"{INSTRUCTIONS}\n", f"Message: {quoted(text)}\n\nIs this student at risk?"))
