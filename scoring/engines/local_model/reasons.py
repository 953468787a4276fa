"""The local model's reason for a verdict that it has given, with the student's words.

The verdict is never asked for again: the model carries on from an opening that states it. Asked why a
criterion is met, it credits the student with the criterion's own words, so there it only quotes.
"""

import re
from pathlib import Path

import numpy as np

from cdp.local.prompts import Prompt
from cdp.local.tasks import Task, TooLong, carry_on, open_network, read_prompt, read_to_end
from criteria.rubric import Rubric
from datasets.content import Content
from scoring.engines.local_model.reading import describe_answer, describe_lines, describe_problem
from scoring.engines.verdicts import Verdict, students_words

INTRODUCTION = (Path(__file__).parent / "prompts" / "reason.txt").read_text(encoding="utf-8")
QUOTE_TOKENS = 45
REASON_TOKENS = 50

# Keyed by whether the criterion is met.
BEFORE_QUOTE = {
    True: 'The criterion is met. The words that show it are: "',
    False: "The criterion is not met. The student's closest words are: \"",
}
SUBJECT = "The student does not"

TAKEN_TO_MEET = "The local model takes these words to meet the criterion."
NO_WORDS = "The local model could point to no words of the student's that meet the criterion."
NOT_FOUND = "The local model did not find the criterion's idea in the student's words."

_CONTRADICTS = re.compile(r"does not (?:need|have to|fail|miss)\b|\bis met\b|\bmeets\b|\bsatisfies\b")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?][\"”']?(?=\s|$)(?<!\d\.$)|\n")
# After these, a sentence on what is missing turns to what the student did, where a small model invents.
_TURN = re.compile(r"[,:] (?:instead|only|rather|they)\b|,? (?:but|although|though)\b|;")


def explain(rubric: Rubric, criterion: str, content: Content, *, met: bool) -> Task[Verdict]:
    """The same verdict, with a quote and a reason."""
    network = open_network()
    item = describe_problem(rubric)
    work = describe_answer(content) + describe_lines(content)
    prompt = Prompt((f"{INTRODUCTION}\n", item, f"Criterion: {criterion}\n\n", work), BEFORE_QUOTE[met])
    try:
        stretch = yield from read_prompt(prompt, network.depth)
    except TooLong:
        return accepted(content, "") if met else rejected(content, "", "")

    dice = np.random.default_rng(0)
    written = yield from carry_on(stretch, lambda text: '"' in text, QUOTE_TOKENS, 0, dice)
    quote = written.text.partition('"')[0]
    if met:
        return accepted(content, quote)

    yield from read_to_end(stretch, *network.encode(f'"\nThis falls short. {SUBJECT}'))
    rest = yield from carry_on(stretch, _SENTENCE_END.search, REASON_TOKENS, 0, dice)
    return rejected(content, quote, SUBJECT + rest.text if rest.is_whole else "")


def accepted(content: Content, quote: str) -> Verdict:
    """Keeps the quote only if it is the student's."""
    words = students_words(quote, content)
    return Verdict(quote=words, reason=TAKEN_TO_MEET if words else NO_WORDS, met=True)


def rejected(content: Content, quote: str, sentence: str) -> Verdict:
    """Keeps the quote only if it is the student's, and the sentence only if it says what is missing."""
    end = _SENTENCE_END.search(sentence)
    reason = sentence[: end.end() if end else None].strip()
    if turn := _TURN.search(reason, len(SUBJECT) + 1):
        reason = f"{reason[: turn.start()]}."

    is_unusable = len(reason.split()) < len(SUBJECT.split()) + 2 or _CONTRADICTS.search(reason.casefold())
    return Verdict(
        quote=students_words(quote, content), reason=NOT_FOUND if is_unusable else reason, met=False
    )
