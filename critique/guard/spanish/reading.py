"""How Spanish text becomes tokens, stems and meanings."""

import re

from cdp.text import vocabulary
from criteria.guidance import SENTENCE_END
from critique.guard.spanish.lexicon import GLOSSARY, PHRASES
from critique.guard.spanish.notation import tokens
from critique.guard.spanish.stems import stem

__all__ = ["headword", "in_english", "meaning", "phrased", "stem", "tokens", "wordings"]

_ENTRIES = [entry.split() for entry in GLOSSARY.split(",")]
_ENGLISH = {stem(word): english for english, *words in _ENTRIES for word in words}
_REFUSES = re.compile(
    r"\bno (?:se )?(?:basta|es suficiente|acepta|admite|cuenta|vale|exige|es necesario|hace falta)", re.I
)
_REQUIRES = re.compile(r"\b(?:dice|explica|indica|menciona|señala|reconoce|afirma)r? que\b", re.I)

# A verb has too many forms to list, so its stem stands for them all.
headword = stem


def phrased(written: list[str]) -> list[str]:
    """The tokens, with each phrase that names an idea as one word."""
    return PHRASES.apply(" ".join(written)).split()


def in_english(word: str) -> str:
    """The English for a word of the glossary, or else ""."""
    return _ENGLISH.get(stem(word), "")


def meaning(word: str) -> str:
    """The idea that a token names, or else its stem, kept apart from English ones that are spelt alike."""
    if not word[0].isalpha() or len(word) == 1:
        return word
    return vocabulary.meaning(english) if (english := in_english(word)) else f"{stem(word)} (es)"


def wordings(criterion: str) -> list[str]:
    """A criterion's sentences, less those on what is not enough."""
    sentences = SENTENCE_END.split(criterion)
    return [each for each in sentences if _REQUIRES.search(each) or not _REFUSES.search(each)] or [criterion]
