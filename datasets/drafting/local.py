"""Drafting without a language model: a small local model continues a list of one label's examples.

So small a model imitates but cannot follow instructions, so it is shown no criteria, voice or approach.
"""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from string import Template

from criteria.rubric import Rubric
from datasets.content import MAX_RESPONSE_CHARACTERS, Content
from datasets.drafting.briefs import Brief
from datasets.drafting.sampling import Start, finish_lines

BATCH = 12
PROMPT = Template((Path(__file__).parent / "prompts" / "local.txt").read_text(encoding="utf-8"))

# In characters. Together these bound the prompt.
PROBLEM_LENGTH = 600
ANSWER_LENGTH = 60
EXAMPLE_LENGTH = 250
EXAMPLES_LENGTH = 900

MIN_WORDS = 4
COPY_SIMILARITY = 0.8


def draft_locally(
    model_name: str, rubric: Rubric, briefs: Sequence[Brief], examples: Mapping[int, Content]
) -> list[Content | None]:
    """A draft for each brief, or None where no try was usable. Quickest for briefs of one label.

    The name is a Hugging Face model or a folder. Raises ModelUnavailable.
    """
    if not briefs:
        return []
    shown = [[examples[id_] for id_ in brief["examples"] if id_ in examples] for brief in briefs]
    by_label: dict[str, list[Content]] = {}
    for brief, contents in zip(briefs, shown, strict=True):
        by_label.setdefault(brief["label"], []).extend(contents)
    prompts = {label: _prompt(rubric, contents) for label, contents in by_label.items()}
    # The model cannot do the maths, so each draft borrows an answer that suits its label.
    answers = [contents[0].initial_answer if contents else rubric.answer for contents in shown]
    starts = [
        Start(prompts[brief["label"]], _opening(answer), brief["seed"])
        for brief, answer in zip(briefs, answers, strict=True)
    ]
    taken = [_said(example) for example in examples.values()]

    def accept(line: str, cut_short: bool) -> str | None:
        explanation = usable_explanation(line, cut_short, taken)
        if explanation:
            taken.append(explanation)
        return explanation

    explanations = finish_lines(model_name, starts, accept)
    return [
        Content(answer, explanation)
        if explanation and len(answer + explanation) <= MAX_RESPONSE_CHARACTERS
        else None
        for answer, explanation in zip(answers, explanations, strict=True)
    ]


def usable_explanation(line: str, cut_short: bool, taken: Sequence[str]) -> str | None:
    """The line, up to its last whole sentence or clause if cut short. None for a scrap, a loop or a copy."""
    if cut_short:
        whole = re.match(r".*[.!?](?=\s)|.*(?=[,;] | (?:and|but|then|which) )", line)
        line = re.sub(r"(?:[,;]| and)+$", "", whole[0]) if whole else ""
    words = _words(line)
    if len(words) < MIN_WORDS or _loops(words) or any(_copies(words, _words(text)) for text in taken):
        return None
    return line.strip()


def _loops(words: list[str]) -> bool:
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return len(set(triples)) < 0.8 * len(triples)


def _copies(words: list[str], original: list[str]) -> bool:
    matcher = SequenceMatcher(None, words, original, autojunk=False)
    share_lifted = matcher.find_longest_match().size / len(words)
    return max(matcher.ratio(), share_lifted) >= COPY_SIMILARITY


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _prompt(rubric: Rubric, examples: Sequence[Content]) -> str:
    listed = ""
    for example in dict.fromkeys(examples):
        entry = f"{_opening(example.initial_answer)} {_said(example)}\n\n"
        if len(listed) + len(entry) <= EXAMPLES_LENGTH:
            listed += entry
    problem = _one_line(f"{rubric.problem} {rubric.figure_description}", PROBLEM_LENGTH)
    return PROMPT.substitute(problem=problem) + listed


def _opening(answer: str) -> str:
    return f"Answer: {_one_line(answer, ANSWER_LENGTH)}\nExplanation:"


def _said(example: Content) -> str:
    return _one_line(" ".join(example.student_turns), EXAMPLE_LENGTH)


def _one_line(text: str, length: int) -> str:
    return " ".join(text.split())[:length]
