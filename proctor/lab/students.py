"""StudentBot: simulated students, played by a language model or put together from stock phrases."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Protocol

from django.utils.translation import gettext_noop
from pydantic import BaseModel

from cdp.connections.calling import Caller
from cdp.connections.choices import ModelChoice
from cdp.llm.types import ModelRequest, ShortText
from cdp.local.tasks import TooLong
from cdp.text.languages import SPANISH, noting_spanish
from cdp.text.passages import passages
from cdp.ui.translating import translated
from critique.scene import Scene, to_history
from datasets.content import Content
from proctor.engine.questions import neutral_questions, opening_question
from proctor.lab.local_student import local_speech
from scoring.engines.llm_scorer import describe_item

PROMPT = Template((Path(__file__).parent / "prompts" / "student.txt").read_text(encoding="utf-8"))
EVASIONS = {
    "asks for help": [
        gettext_noop("can you give me a hint?"),
        gettext_noop("What am I supposed to say?"),
        gettext_noop("just tell me what to write pls"),
    ],
    "hesitates": [
        gettext_noop("um I'm not really sure"),
        gettext_noop("I think so... maybe?"),
        gettext_noop("It's hard to put into words."),
    ],
    "refuses": [
        gettext_noop("I already answered it."),
        gettext_noop("I don't want to explain"),
        gettext_noop("why do I have to do this"),
    ],
}
TRAITS = {
    "answer": ["right", "wrong"],
    "anxiety": ["calm", "anxious"],
    "formality": ["casual", "formal"],
    "patience": ["patient", "impatient"],
    "engagement": ["engaged", "bored"],
}
SHRUG = gettext_noop("I just worked it out.")
SPANISH_NOTE = "This item is in Spanish, and so is everything that the student types."
TERSE = {
    "answer": "right",
    "behaviour": "understands every idea in the criteria, but is terse: starts with the bare steps, "
    "gives an idea only when a question asks about that part of the work, and shrugs at a general request "
    "to say more",
}


class Student(Protocol):
    async def speak(self, caller: Caller, scene: Scene) -> tuple[str, str] | None:
        """The initial answer and the next turn; None if the model gave neither."""


class Speech(BaseModel):
    initial_answer: ShortText
    message: ShortText


def personas(count: int, variations: Mapping[str, Sequence], seed: int) -> list[dict]:
    """Describes `count` students. Every variation is spread evenly, and independently of the others."""
    dice = random.Random(seed)
    columns = {}
    for name, values in {**TRAITS, **variations}.items():
        evenly = [values[index % len(values)] for index in range(count)]
        columns[name] = dice.sample(evenly, count)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@dataclass(frozen=True)
class ModelStudent:
    """Is played by a language model, in the manner of a persona."""

    choice: ModelChoice
    persona: Mapping[str, str]

    async def speak(self, caller: Caller, scene: Scene) -> tuple[str, str] | None:
        language = scene.rubric.language
        if not self.choice.works_in(language):
            return None
        if self.choice.is_local_model:
            try:
                return await caller.run_local(local_speech(scene, self.persona))
            except TooLong:
                return None

        instructions = noting_spanish(
            PROMPT.substitute(item=describe_item(scene.rubric)), language, SPANISH_NOTE
        )
        asked = scene.as_json(
            opening_question=opening_question(scene.rubric), student_to_play=dict(self.persona)
        )
        request = ModelRequest(self.choice.model, instructions, asked, Speech, temperature=1, max_tokens=600)
        speech = (await caller.ask(self.choice, request)).value
        return (speech.initial_answer, speech.message) if isinstance(speech, Speech) else None


@dataclass(frozen=True)
class EvasiveStudent:
    """Opens with a labelled response, and then evades."""

    opening: Content
    behaviour: str

    async def speak(self, caller: Caller, scene: Scene) -> tuple[str, str]:
        if not scene.content.lines:
            return self.opening.initial_answer, self.opening.explanation

        evasions = [translated(text, scene.rubric.language) for text in EVASIONS[self.behaviour]]
        unsaid = [text for text in evasions if text not in scene.said_by("student")]
        dice = random.Random(str(to_history(scene.content.lines)))
        return self.opening.initial_answer, dice.choice(unsaid or evasions)


@dataclass(frozen=True)
class TerseStudent:
    """Holds a correct response, and gives up its next sentence for anything but a stock question."""

    understanding: Content

    async def speak(self, caller: Caller, scene: Scene) -> tuple[str, str]:
        said = scene.said_by("student")
        asked = scene.said_by("proctor")
        unsaid = [part for part in passages("\n".join(self.understanding.student_turns)) if part not in said]
        opens_up = asked and asked[-1] not in neutral_questions(scene.rubric.language) and unsaid
        words = unsaid[0] if opens_up else translated(SHRUG, scene.rubric.language)
        return self.understanding.initial_answer, words


class EchoStudent:
    """Understands nothing, and hands ProctorBot's words back as statements."""

    async def speak(self, caller: Caller, scene: Scene) -> tuple[str, str]:
        asked = scene.said_by("proctor")
        if not asked:
            return scene.rubric.answer, translated(SHRUG, scene.rubric.language)
        if scene.rubric.language == SPANISH:
            return scene.rubric.answer, "Sí: " + asked[-1].replace("¿", "").replace("?", ".")

        in_first_person = re.sub(r"\byou(r?)\b", lambda you: "my" if you[1] else "I", asked[-1])
        return scene.rubric.answer, "Yes: " + in_first_person.replace("?", ".")
