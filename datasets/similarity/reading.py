"""What a text says, reduced to the parts on which two close responses are compared."""

import re
from collections import Counter
from difflib import get_close_matches
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from cdp.text.notation import STOPS, is_number, tokens
from cdp.text.opposites import OPPOSITES_BY_MEANING
from cdp.text.phrasing import corrected, rephrased
from cdp.text.vocabulary import FUNCTION_WORDS, IDEAS, OPERATIONS, meaning
from datasets.content import Content

_CLAUSE_ENDS = STOPS | {"because", "since", "so", "therefore"}
_FILLERS = FUNCTION_WORDS - {"by", "from", "to", "into"}
_TYPO_LIKENESS = 0.78
# Looking for typos takes time in proportion to the square of this.
_MOST_WORDS_RESPELT = 20


class Value(NamedTuple):
    form: str
    size: float
    digits: tuple[str, ...]


class ComparedText:
    """A text's words, numbers and operations, worked out once because it is compared with many others."""

    def __init__(self, written: list[str]) -> None:
        text = " ".join(rephrased(written))
        self.written = written
        self.words = [word for word in text.split() if word not in STOPS]
        self.spellings = set(self.words)
        self.numbers = [word for word in self.words if is_number(word)]
        self.letters = [word for word in self.words if len(word) == 1 and word.isalpha() and word not in "ai"]
        self.brackets = _bracketed_sums(text)

        self.values, rest = _values(self.words)
        self.operations = _operations(self.words)
        self.value_operations = _operations(rest)
        self.counts = Counter(map(meaning, [word for word in rest if not is_number(word)]))
        self.meanings = set(self.counts) | set(self.numbers)

        self.outline = _outline(self.words)
        telling = [word for word in self.outline if word not in FUNCTION_WORDS]
        self.negated = [after for word, after in pairwise([*telling, ""]) if word == "not"]
        runs = groupby(text.split(), _CLAUSE_ENDS.__contains__)
        self.clauses = sorted(tuple(clause) for is_end, clause in runs if not is_end)


@lru_cache(maxsize=1024)
def read(text: str) -> ComparedText:
    return ComparedText([corrected(token) for token in tokens(text)])


def without_typos(one: ComparedText, other: ComparedText) -> tuple[ComparedText, ComparedText]:
    """The pair with each misspelt word respelt as the other text has it."""
    one = _respelt(one, other)
    return one, _respelt(other, one)


def _respelt(reading: ComparedText, model: ComparedText) -> ComparedText:
    unknown = [word for word in reading.spellings - model.spellings if _may_be_typo(word)]
    candidates = tuple(sorted(word for word in model.spellings - reading.spellings if _is_telling(word)))
    if not candidates or max(len(unknown), len(candidates)) > _MOST_WORDS_RESPELT:
        return reading
    fixes = {word: fix for word in unknown for fix in candidates if _is_typo(word, fix)}
    return ComparedText([fixes.get(word, word) for word in reading.written]) if fixes else reading


def _is_telling(word: str) -> bool:
    return len(word) > 3 and meaning(word) in IDEAS


def is_known(word: str) -> bool:
    return word in FUNCTION_WORDS or meaning(word) in IDEAS or meaning(word) in OPPOSITES_BY_MEANING


def _may_be_typo(word: str) -> bool:
    return 3 < len(word) < 30 and word.isalpha() and not is_known(word)


@lru_cache(maxsize=20_000)
def _is_typo(word: str, intended: str) -> bool:
    # A typo rarely touches the first letter, and a prefix that does ("irrational") is no typo.
    return word[0] == intended[0] and bool(get_close_matches(word, [intended], cutoff=_TYPO_LIKENESS))


def _bracketed_sums(text: str) -> list[str]:
    """The sums in brackets, where those change the order of the calculation."""
    groups = re.findall(r"(?<=[-*/\d)] )\([^()]*\)|\([^()]*\)(?= [*/^(])", text)
    return [group for group in groups if " + " in group or " - " in group]


def _outline(words: list[str]) -> list[str]:
    return [meaning(word) for word in words if word not in _FILLERS]


def _operations(words: list[str]) -> list[str]:
    """The operations in order. Naming one and then showing it ("I added 3 + 4") counts once."""
    operations: list[str] = []
    just_named = None
    for word in words:
        operation = meaning(word)
        if operation in OPERATIONS:
            if operation != just_named or word.isalpha():
                operations.append(operation)
            just_named = operation if word.isalpha() else None
    return operations


def _values(words: list[str]) -> tuple[list[Value], list[str]]:
    """The numbers, with each fraction or percentage read as one, and the words that are left."""
    values = []
    rest = []
    index = 0
    while index < len(words):
        word, sign, bottom = [*words[index : index + 3], "", ""][:3]
        if not is_number(word):
            rest.append(word)
        elif sign == "/" and is_number(bottom) and float(bottom):
            values.append(Value("fraction", round(float(word) / float(bottom), 9), (word, bottom)))
            index += 2
        elif sign == "%":
            values.append(Value("percentage", round(float(word) / 100, 9), (word,)))
            index += 1
        else:
            values.append(Value("decimal", round(float(word), 9), (word,)))
        index += 1
    return values, rest


def embedding_text(content: Content) -> str:
    """The student's own words in one notation.

    The initial answer stands in only for a missing explanation: most of a class gives the same one,
    which would draw unrelated explanations together. Numbers lose their signs, so that a slip of sign
    stays close enough to be reported.
    """
    for text in (" . ".join(content.student_turns), content.initial_answer):
        if words := [corrected(token) for token in rephrased(tokens(text)) if token not in STOPS]:
            unsigned = re.sub(r"-(?=\d)", "", " ".join(words))
            return re.sub(r"(?<![\d.])(\d{1,2}) / (\d{1,3})(?![\d.])", _as_decimal, unsigned)
    return " ".join([content.initial_answer, *content.student_turns]).strip()


def _as_decimal(match: re.Match[str]) -> str:
    top = int(match[1])
    bottom = int(match[2])
    return f"{top / bottom:.3g}" if top < bottom else match[0]
