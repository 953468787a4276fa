"""Advice from the local model.

Asked for a whole revision, a small model slowly hands the criteria back unchanged. So the disagreements are
sorted for it, and it finishes a few sentences, which are added to the teacher's wording.
"""

import asyncio
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from cdp.connections.calling import Caller
from cdp.llm.types import ModelOutcome
from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import TooLong, write
from criteria.models import MAX_CRITERION_CHARACTERS
from criteria.rubric import Rubric
from datasets.content import CORRECT
from scoring.checks.advice import Advice, Pattern
from scoring.models import Result, Run

MOST_SHOWN = 5
SHOWN_CHARACTERS = 300
CLAUSE_TOKENS = 36
TEMPERATURE = 0.3

# Each is a request, and the first words of the sentence that answers it.
MUST_EXPLAIN = (
    "Add to each criterion the one reason that students with full marks give for it, in a few general words. "
    "Each criterion has a different reason.",
    "They must explain that",
)
NOT_ENOUGH = (
    "In one short sentence, say what the weaker students do on this one point that is not enough.",
    "It is not enough to",
)
ALSO_ACCEPT = (
    "Write one short note for the marker, on what other ways of putting it to accept.",
    "Also accept explanations that",
)

# After its first clause, the model pads a sentence out with the other criteria's ideas.
_PAUSE = re.compile(r"(?:[,;:]|(?<!e\.g)(?<!i\.e)\.)(?=\s|$)| \(")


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
            criteria, note = await asyncio.gather(self._stricter_criteria(caller), self._note(caller))
        except TooLong as error:
            return ModelOutcome(None, error=str(error))

        found = {
            "Not correct, but the criteria accept them": self.wrongly_accepted,
            "Correct, but the criteria reject them": self.wrongly_rejected,
        }
        patterns = [
            Pattern(summary=summary, ids=[result.position for result in results])
            for summary, results in found.items()
            if results
        ]
        guidance = _extended(self.rubric.guidance, [note])
        return ModelOutcome(Advice(patterns=patterns, criteria=criteria, guidance=guidance))

    async def _stricter_criteria(self, caller: Caller) -> list[str]:
        criteria = list(self.rubric.criteria)
        if not self.wrongly_accepted:
            return criteria

        heading = "The teacher did not give these full marks, but the criteria let them through:"
        accepted = _listed(heading, self.wrongly_accepted)
        limits = (self._finish(caller, [accepted, _named([each])], NOT_ENOUGH) for each in criteria)
        reasons, exclusions = await asyncio.gather(self._reasons(caller), asyncio.gather(*limits))
        return [_extended(text, added) for text, *added in zip(criteria, reasons, exclusions, strict=True)]

    async def _reasons(self, caller: Caller) -> list[str]:
        """They are written in turn, as one list. Asked apart, the model gives every criterion the same."""
        reasons: list[str] = []
        so_far = ""
        for number, criterion in enumerate(self.rubric.criteria, 1):
            so_far += f"{number}. {criterion} "
            reasons.append(await self._finish(caller, [_named(self.rubric.criteria)], MUST_EXPLAIN, so_far))
            so_far += f"{reasons[-1]}\n"
        return reasons

    async def _note(self, caller: Caller) -> str:
        if not self.wrongly_rejected:
            return ""
        rejected = _listed("The marker wrongly said that these fall short:", self.wrongly_rejected)
        return await self._finish(caller, [_named(self.rubric.criteria), rejected], ALSO_ACCEPT)

    async def _finish(
        self, caller: Caller, material: Sequence[str], request: tuple[str, str], so_far: str = ""
    ) -> str:
        """The request's sentence, or "" if the model did not finish one. `so_far` comes before it."""
        question, opening = request
        introduction = "A teacher is sharpening the criteria for marking students' explanations.\n\n"
        problem = f"Problem: {quoted(self.rubric.problem)}\n\n"
        correct = _listed("The teacher gave these full marks:", self.correct)
        prompt = Prompt((introduction + problem + correct, *material, question), so_far + opening)

        task = write(prompt, most_tokens=CLAUSE_TOKENS, temperature=TEMPERATURE, seed=random.getrandbits(32))
        clause = first_clause((await caller.run_local(task)).text)
        return clause and f"{opening} {clause}."


def first_clause(text: str) -> str:
    """Up to the first full stop, or the first pause after a few words. "" if there is neither."""
    ends = (end for end in _PAUSE.finditer(text) if end[0] == "." or text.count(" ", 0, end.start()) >= 5)
    return next((text[: end.start()] for end in ends), "")


def _named(criteria: Sequence[str]) -> str:
    return "".join(f"Criterion: {quoted(criterion)}\n" for criterion in criteria)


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
