"""The ideas and numbers that a text mentions, whatever its language, wording or notation."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from cdp.text.languages import ENGLISH
from cdp.text.stems import stem
from cdp.text.vocabulary import IDEAS, meaning
from critique.guard.detection import language_of
from critique.guard.english.lexicon import SYNONYMS
from critique.guard.language import RULES, LanguageRules
from critique.guard.numbers import values_and_parts

SIGNS = {"+": "addition", "-": "subtraction", "*": "multiplication", "/": "division", "^": "power"}
SIGNS |= {"%": "percentage"}
_STATEMENTS = {" = ": "equation", "<": "inequality", ">": "inequality"}
_GROUPS = [group.split() for group in SYNONYMS.split(",")]
_SYNONYMS = {stem(word): meaning(group[0]) for group in _GROUPS for word in group}

MATHS_IDEAS = IDEAS | set(_SYNONYMS.values())


class Terms(NamedTuple):
    """What a text mentions.

    Each idea has the word that first named it. The notation is the tokens, with a space around each.
    """

    ideas: dict[str, str]
    numbers: dict[Fraction, str]
    notation: str
    language: str

    @property
    def rules(self) -> LanguageRules:
        return RULES[self.language]

    def without(self, known: Sequence["Terms"]) -> "Terms":
        """These terms, less what the known texts have already mentioned."""
        ideas = {idea for text in known for idea in text.ideas}
        # Whoever wrote an equation has mentioned one, so calling it that is no hint.
        ideas |= {name for sign, name in _STATEMENTS.items() if any(sign in text.notation for text in known)}
        numbers = {value for text in known for value in text.numbers}
        return self._replace(
            ideas={idea: word for idea, word in self.ideas.items() if idea not in ideas},
            numbers={value: spelling for value, spelling in self.numbers.items() if value not in numbers},
        )


def terms_as_written(text: str, expected: str) -> Terms:
    """The terms of a criterion or a student's turn, which need not be in the item's language."""
    return terms(text, language_of(text, expected))


@lru_cache(maxsize=2048)
def terms(text: str, language: str = ENGLISH) -> Terms:
    rules = RULES[language]
    written = rules.tokens(text)
    ideas: dict[str, str] = {}
    for word in rules.phrased(written):
        if idea := _idea(word, rules):
            ideas.setdefault(idea, SIGNS.get(word, word).replace("_", " "))
    notation = f" {' '.join(written)} "
    return Terms(ideas, values_and_parts(notation), notation, language)


def _idea(word: str, rules: LanguageRules) -> str:
    """The idea that a word stands for, or "" if it gives nothing away."""
    if word in SIGNS:
        return word
    if len(word) < 3 or not word[0].isalpha() or rules.stem(word) in rules.neutral:
        return ""
    if not (english := rules.in_english(word)):
        return rules.meaning(word)
    return _SYNONYMS.get(stem(english)) or _SYNONYMS.get(stem(meaning(english))) or meaning(english)
