"""How English text becomes tokens, stems and meanings."""

from cdp.text.notation import tokens
from cdp.text.phrasing import corrected, rephrased
from cdp.text.stems import stem
from cdp.text.vocabulary import meaning
from critique.guard.english.lexicon import PHRASES
from scoring.engines.builtin.wordings import own_wordings as wordings

__all__ = ["headword", "in_english", "meaning", "phrased", "stem", "tokens", "wordings"]


def headword(word: str) -> str:
    """The form under which a word is listed. English has so few that the lists name each."""
    return word


def phrased(written: list[str]) -> list[str]:
    """The tokens, with each phrase that names an idea as one word."""
    return PHRASES.apply(" ".join(rephrased(written))).split()


def in_english(word: str) -> str:
    return corrected(word)
