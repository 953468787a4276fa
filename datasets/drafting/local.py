"""Drafting by the local model.

Shown the problem, a small model works it through, whatever label it was given. So it is asked for a sentence
at a time, and is shown only the idea that the sentence should hold. Where the criteria cannot say what a
response holds, it imitates the label's examples.
"""

import asyncio
import random
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from cdp.connections.calling import Caller
from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import TooLong, Written, write
from criteria.rubric import Rubric
from datasets.content import CORRECT, INCORRECT, MAX_RESPONSE_CHARACTERS, PARTIAL, Content
from datasets.drafting.briefs import Brief

_PROMPTS = Path(__file__).parent / "prompts"
# It has no worked examples, because their subject strays into the drafts.
FROM_NOTE = (_PROMPTS / "local_note.txt").read_text(encoding="utf-8")
IMITATION = (_PROMPTS / "local_imitation.txt").read_text(encoding="utf-8")

# Examples are read once for all the briefs that share them.
SHARING_EXAMPLES = 6
EXAMPLE_CHARACTERS = 300
SENTENCE_TOKENS = 50
TEMPERATURE = 0.8
TRIES = 3
FEWEST_WORDS = 4
COPY_SIMILARITY = 0.8

# One of these stands in for the idea that a partial response lacks, so that length does not give it away.
EMPTY_NOTES = (
    "The student says only that they worked the rest out in their head.",
    "The student says only that they did it the way that their teacher showed them.",
    "The student says only that they checked their working.",
    "The student says only that they have done questions like this before.",
    "The student says only that the rest is hard to put into words.",
)
# A brief's own approach needs the problem, and these do not.
APPROACHES = ("", "Say what it means.", "Put it as a general rule.", "Speak as “I”.")

# The model would repeat a criterion's example, and do whatever it calls not enough.
_EXAMPLE = re.compile(r"\s*\((?:for example|for instance|e\.g\.|such as)(?:[^()]|\([^()]*\))*\)", re.I)
_NOT_ENOUGH = re.compile(r"not (?:enough|sufficient|count)|insufficient|no credit|do not accept", re.I)


def goes_by_examples(label: str, criteria: Sequence[str]) -> bool:
    """Whether drafts of this label are imitations. A partial one needs an idea to hold and one to lack."""
    return {CORRECT: not criteria, PARTIAL: len(criteria) < 2, INCORRECT: True}[label]


def idea_in(criterion: str) -> str:
    """What a criterion asks for, without its examples or its sentences on what falls short."""
    first, *rest = re.split(r"(?<=\.)\s+", _EXAMPLE.sub("", criterion))
    return " ".join([first, *(sentence for sentence in rest if not _NOT_ENOUGH.search(sentence))])


class LocalDrafter:
    """Writes one job's drafts, none of which copies an example or another."""

    def __init__(self, caller: Caller, rubric: Rubric, *, show_criteria: bool) -> None:
        self.caller = caller
        self.right_answer = rubric.answer
        self.asks_for_answer = rubric.asks_for_answer
        self.problem = quoted(f"{rubric.problem} {rubric.figure_description}".strip())
        self.ideas = [idea_in(criterion) for criterion in rubric.criteria] if show_criteria else []
        self.drafted: set[str] = set()

    async def draft(self, brief: Brief, examples: Sequence[Content]) -> Content | None:
        """None if no try was usable."""
        dice = random.Random(brief["seed"])
        # The model cannot be trusted with the maths, so a draft borrows an answer that suits its label.
        answer = dice.choice(examples).initial_answer if examples else self.right_answer
        if not goes_by_examples(brief["label"], self.ideas):
            prompts = [_from_note(note, brief, dice) for note in self._notes(brief, dice)]
        elif examples:
            prompts = [self._imitation(examples, answer, brief)]
        else:
            return None

        taken = [_said(example) for example in examples]
        sentences = await asyncio.gather(*(self._write(prompt, taken) for prompt in prompts))
        if not all(sentences):
            return None
        draft = Content(answer if self.asks_for_answer else "", joined(sentences))
        return draft if draft.length <= MAX_RESPONSE_CHARACTERS else None

    def _notes(self, brief: Brief, dice: random.Random) -> list[str]:
        notes = self.ideas.copy()
        if brief["label"] == PARTIAL:
            lacking = brief["lacks"] or dice.randint(1, len(notes))
            notes[lacking - 1] = dice.choice(EMPTY_NOTES)
        return dice.sample(notes, len(notes))

    def _imitation(self, examples: Sequence[Content], answer: str, brief: Brief) -> Prompt:
        problem = f"Problem: {self.problem}\n\nThese school students all got the same mark.\n\n"
        listed = "".join(f"{_opening(each.initial_answer)}{quoted(_said(each))}\n\n" for each in examples)
        return Prompt((problem, listed + IMITATION, _style(brief)), f'{_opening(answer)}"')

    async def _write(self, prompt: Prompt, examples: Sequence[str]) -> str:
        """The student's words, or "" if no try was usable."""
        for _ in range(TRIES):
            seed = random.getrandbits(32)
            task = write(prompt, most_tokens=SENTENCE_TOKENS, temperature=TEMPERATURE, seed=seed, stop='"')
            try:
                text = usable_text(await self.caller.run_local(task), examples)
            except TooLong:
                break
            if text and text not in self.drafted:
                self.drafted.add(text)
                return text
        return ""


def usable_text(written: Written, examples: Sequence[str]) -> str:
    """Its first line, up to the last whole sentence or clause if cut short. "" for a scrap, loop or copy."""
    line, newline, _ = written.text.partition("\n")
    if not written.is_whole and not newline:
        whole = re.match(r".*[.!?](?=\s)|.*(?=[,;] | (?:and|but|then|which) )", line)
        line = re.sub(r"(?:[,;]| and)+$", "", whole[0]) if whole else ""

    words = _words(line)
    if len(words) < FEWEST_WORDS or _loops(words) or any(_copies(words, _words(text)) for text in examples):
        return ""
    return line.strip()


def joined(sentences: Sequence[str]) -> str:
    *earlier, last = sentences
    return " ".join([*(each if each[-1] in ".!?" else f"{each}." for each in earlier), last])


def _from_note(note: str, brief: Brief, dice: random.Random) -> Prompt:
    approach = "" if note in EMPTY_NOTES else dice.choice(APPROACHES)
    return Prompt((f"{FROM_NOTE}\n", f"Note: {note}\n", f"{_style(brief)} {approach}".strip()), 'Student: "')


def _style(brief: Brief) -> str:
    """The voice, without the length that ends it."""
    return f"Style: {brief['voice'].rpartition(', ')[0]}."


def _opening(answer: str) -> str:
    return f"Answer: {quoted(answer[:EXAMPLE_CHARACTERS])}\nStudent: "


def _said(example: Content) -> str:
    return " ".join(example.student_turns)[:EXAMPLE_CHARACTERS]


def _loops(words: list[str]) -> bool:
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(triples)) < 0.8 * len(triples)


def _copies(words: list[str], original: list[str]) -> bool:
    matcher = SequenceMatcher(None, words, original, autojunk=False)
    share_lifted = matcher.find_longest_match().size / len(words)
    return max(matcher.ratio(), share_lifted) >= COPY_SIMILARITY


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
