"""Advice from the local model.

Asked for a whole revision, a small model slowly hands the criteria back unchanged. So the disagreements are
sorted for it, and it finishes a few sentences at once, which are added to the teacher's wording.
"""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from cdp.connections.calling import Caller
from cdp.llm.types import ModelOutcome
from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import TooLong, write
from cdp.text.passages import passages
from criteria.models import MAX_CRITERION_CHARACTERS
from criteria.rubric import Rubric
from datasets.content import CORRECT
from scoring.checks.advice import Advice, Pattern
from scoring.models import Result, Run

MOST_SHOWN = 5
SHOWN_CHARACTERS = 300
SENTENCE_TOKENS = 45
TEMPERATURE = 0.3

# Each is a request, and the first words of the sentence that answers it.
MUST_SAY = (
    "What reason do students with full marks give on this one point? Give one short, general sentence.",
    "They must say why:",
)
NOT_ENOUGH = (
    "In one short sentence, say what the weaker students do on this one point that is not enough.",
    "It is not enough to",
)
WHAT_THEY_LACK = ("In one short sentence, what do the last responses fail to do?", "They")
ALSO_ACCEPT = (
    "Write one short note for the marker, on what other ways of putting it to accept.",
    "Also accept",
)


@dataclass(frozen=True)
class LocalAdviser:
    rubric: Rubric
    correct: list[Result]
    wrongly_accepted: list[Result]
    wrongly_rejected: list[Result]

    @classmethod
    def of(cls, run: Run) -> "LocalAdviser":
        """Draws a few of each kind. Where labels helped the scorer, it goes by the criteria alone."""
        results = run.results.filter(is_repeat=False).alias(passed=Coalesce("by_criteria_alone", "complete"))
        return cls(
            run.rubric,
            correct=_a_few(results.filter(label=CORRECT)),
            wrongly_accepted=_a_few(results.filter(passed=True).exclude(label=CORRECT)),
            wrongly_rejected=_a_few(results.filter(passed=False, label=CORRECT)),
        )

    @property
    def shown(self) -> list[Result]:
        return [*self.wrongly_accepted, *self.wrongly_rejected]

    async def advise(self, caller: Caller) -> ModelOutcome:
        try:
            lack, note, *criteria = await asyncio.gather(
                self._about_accepted(caller, "", WHAT_THEY_LACK),
                self._note_on_rejected(caller),
                *(self._sharpened(caller, criterion) for criterion in self.rubric.criteria),
            )
        except TooLong as error:
            return ModelOutcome(None, error=str(error))

        found = (
            (f"Not correct, but accepted. {lack}", self.wrongly_accepted),
            (f"Correct, but rejected. {note}", self.wrongly_rejected),
        )
        patterns = [
            Pattern(summary=summary.strip(), ids=[result.position for result in results])
            for summary, results in found
            if results
        ]
        guidance = _extended(self.rubric.guidance, [note])
        return ModelOutcome(Advice(patterns=patterns, criteria=criteria, guidance=guidance))

    async def _sharpened(self, caller: Caller, criterion: str) -> str:
        about = f"Criterion: {quoted(criterion)}\n"
        asked = (self._about_accepted(caller, about, request) for request in (MUST_SAY, NOT_ENOUGH))
        return _extended(criterion, await asyncio.gather(*asked))

    async def _about_accepted(self, caller: Caller, about: str, request: tuple[str, str]) -> str:
        if not self.wrongly_accepted:
            return ""
        heading = "The teacher did not give these full marks, but the criteria let them through:"
        return await self._finish(caller, [_listed(heading, self.wrongly_accepted), about], request)

    async def _note_on_rejected(self, caller: Caller) -> str:
        if not self.wrongly_rejected:
            return ""
        criteria = "".join(f"Criterion: {quoted(criterion)}\n" for criterion in self.rubric.criteria)
        rejected = _listed("The marker wrongly said that these fall short:", self.wrongly_rejected)
        return await self._finish(caller, [criteria, rejected], ALSO_ACCEPT)

    async def _finish(self, caller: Caller, material: Sequence[str], request: tuple[str, str]) -> str:
        """The opening and the rest of its sentence, or "" if the model did not finish one."""
        question, opening = request
        introduction = "A teacher is sharpening the criteria for marking students' explanations.\n\n"
        problem = f"Problem: {quoted(self.rubric.problem)}\n\n"
        correct = _listed("The teacher gave these full marks:", self.correct)
        prompt = Prompt((introduction + problem + correct, *material, question), opening)

        seed = random.getrandbits(32)
        task = write(prompt, most_tokens=SENTENCE_TOKENS, temperature=TEMPERATURE, seed=seed)
        written = await caller.run_local(task)
        sentences = passages(written.text)
        is_finished = len(sentences) > 1 or (sentences and written.is_whole)
        return f"{opening} {sentences[0]}" if is_finished else ""


def _a_few(results: QuerySet) -> list[Result]:
    unerased = results.exclude(text_key="")
    return list(unerased.order_by("?")[:MOST_SHOWN])


def _listed(heading: str, results: Sequence[Result]) -> str:
    texts = (" ".join(result.content.student_turns)[:SHOWN_CHARACTERS] for result in results)
    return "".join([f"{heading}\n", *(f"- {quoted(text)}\n" for text in texts), "\n"])


def _extended(text: str, sentences: Sequence[str]) -> str:
    """The text with those sentences that are new to it, if there is room."""
    longer = " ".join([text, *(each for each in sentences if each not in text)]).strip()
    return longer if len(longer) <= MAX_CRITERION_CHARACTERS else text
