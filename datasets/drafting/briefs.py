"""What each draft is asked to be, planned beforehand so that a set varies by design and not by luck."""

import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import TypedDict

from datasets.content import CORRECT, INCORRECT, LABELS, PARTIAL

EXAMPLES_PER_BRIEF = 4

# Length belongs to the voice alone. Left to itself, a model writes more the more correct it is.
VOICES = (
    "terse: clipped fragments, 8 to 20 words",
    "rambling: run-on sentences with an aside, 50 to 80 words",
    "misspelt: several spelling slips and little punctuation, 20 to 40 words",
    "second-language: simple words and slips of grammar, never a caricature, 20 to 40 words",
    "unusual terms: home-made words in place of the textbook's, 20 to 40 words",
    "formal: full sentences and textbook vocabulary, 35 to 60 words",
    "chatty: lower case, like a message to a friend, 12 to 30 words",
    "hesitant: hedges and doubts itself, 25 to 50 words",
    "confident: brisk and sure of itself, 12 to 30 words",
)

# The numbers of voices, angles and ways of going wrong share no factor, so every pairing comes round.
ANGLES = (
    "Go through the steps in order.",
    "Start from the answer and work back.",
    "Talk about what the quantities mean.",
    "Lean on numbers and symbols.",
    "Use a comparison or a picture in words.",
    "Try values or check a result.",
    "Argue from a general rule.",
)

WAYS_OF_GOING_WRONG = {
    PARTIAL: (
        "Leave out one needed idea altogether.",
        "For one needed idea, say what was done but not why.",
        "For one needed idea, use the right term without its meaning.",
        "Get one needed idea slightly but really wrong.",
        "Be too vague about one needed idea to earn credit.",
    ),
    INCORRECT: (
        "Rest on a misconception that is common for this topic.",
        "Reach the right answer by faulty reasoning.",
        "Use the right terms wrongly or emptily.",
        "Misread the problem or slip in the working, and defend the result.",
        "Give no real reason: restate the problem, recite a procedure or admit to a guess.",
    ),
}


class Brief(TypedDict):
    """One response to be written. `lacks` numbers, from 1, the criterion that a near miss lacks, or is 0."""

    label: str
    lacks: int
    voice: str
    approach: str
    examples: list[int]
    seed: int


def plan_briefs(
    counts: Mapping[str, int],
    example_ids: Mapping[str, Sequence[int]],
    *,
    lacks: int = 0,
    sharing_examples: int = 1,
    seed: int,
) -> list[Brief]:
    """`counts[label]` briefs for each label, grouped by label. `lacks` applies to the partial ones.

    `sharing_examples` briefs in a row have the same examples.
    """
    rng = random.Random(seed)
    # Every label is dealt the same voices and angles, so that style says nothing about the label.
    voices = rng.sample(VOICES, len(VOICES))
    angles = rng.sample(ANGLES, len(ANGLES))

    briefs = []
    for label in LABELS:
        ids = list(example_ids.get(label, ()))
        lacking = lacks if label == PARTIAL else 0
        faults = _faults(label, rng)
        for number in range(counts.get(label, 0)):
            if number % sharing_examples == 0:
                examples = rng.sample(ids, min(len(ids), EXAMPLES_PER_BRIEF))
            briefs.append(
                Brief(
                    label=label,
                    lacks=lacking,
                    voice=voices[number % len(voices)],
                    approach=f"{angles[number % len(angles)]} {next(faults)}".strip(),
                    examples=examples,
                    seed=rng.getrandbits(31),
                )
            )
    return briefs


def _faults(label: str, rng: random.Random) -> Iterator[str]:
    ways = ("",) if label == CORRECT else WAYS_OF_GOING_WRONG[label]
    return cycle(rng.sample(ways, len(ways)))
