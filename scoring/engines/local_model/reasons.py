"""The local model's reason for a verdict that it has given, with the student's words.

The verdict is never asked for again: the model carries on from an opening that states it.
"""

import re
from pathlib import Path

import numpy as np

from cdp.local.prompts import Prompt
from cdp.local.tasks import Task, TooLong, carry_on, open_network, read_prompt, read_to_end
from cdp.text.notation import is_number, tokens
from cdp.text.passages import key_words
from cdp.text.stems import stem
from criteria.rubric import Rubric
from datasets.content import Content
from scoring.engines.local_model.reading import describe_answer, describe_lines, describe_problem
from scoring.engines.verdicts import Verdict, students_words

INTRODUCTION = (Path(__file__).parent / "prompts" / "reason.txt").read_text(encoding="utf-8")
QUOTE_TOKENS = 45
REASON_TOKENS = 50

# Each of these is keyed by whether the criterion is met.
BEFORE_QUOTE = {
    True: 'The criterion is met. The words that show it are: "',
    False: "The criterion is not met. The student's closest words are: \"",
}
BEFORE_REASON = {
    True: "This meets the criterion. The student",
    False: "This falls short. The student does not",
}
SUBJECT = {True: "The student", False: "The student does not"}
UNUSABLE = "The local model wrote no reason that fits this verdict and the student's words."

_SAYING = (
    r"(?:\w+ly )?(?:say|state|explain|mention|show|meet|address|provide|give|describe|demonstrate|use)\b"
)
_CONTRADICTS = {
    True: re.compile(
        rf"(?:does not|doesn't|did not|fails? to|never) {_SAYING}"
        r"|\bnot met\b|\bhowever\b|\bincorrect|\blacks\b"
    ),
    False: re.compile(r"does not (?:need|have to|fail|miss)\b|\bis met\b|\bmeets\b|\bsatisfies\b"),
}
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?][\"”']?(?=\s|$)(?<!\d\.$)|\n")
# After these, a sentence on what is missing turns to what the student did, where a small model invents.
_TURN = re.compile(r"[,:] (?:instead|only|rather|they)\b|,? (?:but|although|though)\b|;")
_QUOTED = re.compile(r"[\"“]([^\"”]+)[\"”]")
_EXAMPLE = re.compile(
    r"[\"“][^\"”]+[\"”]|(?:\be\.g\.|for example|for instance|such as).*?(?:[.)](?:\s|$)|$)", re.I
)


def explain(rubric: Rubric, criterion: str, content: Content, *, met: bool) -> Task[Verdict]:
    """The same verdict, with a quote and a reason if they pass `checked`."""
    network = open_network()
    item = describe_problem(rubric)
    work = describe_answer(content) + describe_lines(content)
    prompt = Prompt((f"{INTRODUCTION}\n", item, f"Criterion: {criterion}\n\n", work), BEFORE_QUOTE[met])
    try:
        stretch = yield from read_prompt(prompt, network.depth)
    except TooLong:
        return Verdict(quote="", reason=UNUSABLE, met=met)

    dice = np.random.default_rng(0)
    quote = yield from carry_on(stretch, lambda text: '"' in text, QUOTE_TOKENS, 0, dice)
    yield from read_to_end(stretch, *network.encode(f'"\n{BEFORE_REASON[met]}'))
    rest = yield from carry_on(stretch, _SENTENCE_END.search, REASON_TOKENS, 0, dice)

    sentence = SUBJECT[met] + rest.text if rest.is_whole else ""
    return checked(rubric, criterion, content, quote.text.partition('"')[0], sentence, met=met)


def checked(
    rubric: Rubric, criterion: str, content: Content, quote: str, sentence: str, *, met: bool
) -> Verdict:
    """Keeps a quote only if it is the student's, and a sentence only if it agrees with the verdict."""
    end = _SENTENCE_END.search(sentence)
    reason = sentence[: end.end() if end else None].strip()
    if not met and (turn := _TURN.search(reason, len(SUBJECT[met]) + 1)):
        reason = f"{reason[: turn.start()]}."

    is_unusable = (
        len(reason.split()) < len(SUBJECT[met].split()) + 2
        or _CONTRADICTS[met].search(reason.casefold())
        or (met and _credits_what_was_not_said(reason, rubric, criterion, content))
    )
    return Verdict(quote=students_words(quote, content), reason=UNUSABLE if is_unusable else reason, met=met)


def _credits_what_was_not_said(reason: str, rubric: Rubric, criterion: str, content: Content) -> bool:
    """Whether it has a quotation, a number or a word of the criterion's examples that the student has not."""
    if not all(students_words(words, content) for words in _QUOTED.findall(reason)):
        return True

    said = " ".join([content.initial_answer, *content.student_turns])
    wording = f"{criterion}\n{rubric.guidance}"
    requirement = _EXAMPLE.sub(" ", criterion)
    if _numbers(reason) - _numbers(said) - _numbers(rubric.problem):
        return True

    only_in_examples = _stems(" ".join(_EXAMPLE.findall(wording))) - _stems(f"{requirement} {rubric.problem}")
    return bool(_stems(reason) & only_in_examples - _stems(said))


def _numbers(text: str) -> set[str]:
    # "One" is more often a pronoun.
    return set(filter(is_number, tokens(text))) - {"1"}


def _stems(text: str) -> set[str]:
    return set(map(stem, key_words(text)))
