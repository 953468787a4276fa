"""One phrasing and spelling for the many ways in which students describe the same step."""

from difflib import get_close_matches
from functools import lru_cache

from cdp.text.opposites import OPPOSITES_BY_MEANING
from cdp.text.rewriter import Rewriter
from cdp.text.stems import stem
from cdp.text.vocabulary import IDEA_OF_STEM, IDEA_OF_WORD, meaning

_TERM = r"(?:(?<!\S)-?\d[\d.]*(?!\S)(?: / \d+)?(?: [b-hj-z]\b)?|\b[b-hj-z]\b)"
_GIVES = "(?:(?:and|to) (?:i )?(?:got|get)|(?:which )?(?:is|gives|makes))"
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_REPHRASINGS = Rewriter(
    (r"\b(?:take|takes|took|taking) (?:away|off)\b", "subtracted"),
    (rf"\b(?:take|takes|took|taking) ({_TERM}) (?:away|off)\b", r"subtracted \1"),
    (rf"\b(?:subtract\w*|take|took) ({_TERM}) from ({_TERM})", r"did \2 - \1"),
    (rf"\badd(?:ed|ing)? ({_TERM}) (?:and|to) ({_TERM})(?: together)?", r"did \1 + \2"),
    (rf"\bmultipl(?:y|ied|ying) ({_TERM}) (?:by|and|with) ({_TERM})(?: together)?", r"did \1 * \2"),
    (rf"\bdivid(?:e|ed|ing) ({_TERM}) by ({_TERM})", r"did \1 / \2"),
    (rf"([-+*/^] {_TERM}) (?:, )?{_GIVES} (?=-?\d)", r"\1 = "),
    (r"\b(?:work|figur)(?:e|ed|ing)? out\b", "calculated"),
    (r"\b(?:um+|uh+|erm?|basically|actually|just|really|ok|okay|i think|i mean)\b", ""),
    (r"\b(add\w*|sum\w*|split\w*|divid\w*|end\w*|set|came|come)( \w+| the \w+)? up\b", r"\1\2"),
    (r"\b(wr[io]t\w*|break|broke)( \w+| the \w+)? down\b", r"\1\2"),
    (r"\b(?:doubl(?:e|ed|es|ing)|twice)\b", "* 2"),
    (r"\btripl(?:e|ed|es|ing)\b", "* 3"),
    (r"\btop number", "numerator"),
    (r"\bbottom number", "denominator"),
    (r"\bplug(?:s|ged|ging)?\b", "substituted"),
    (r"\bhalv(?:e|ed|es|ing)\b", "/ 2"),
    (r"\btimes(?:ed|ing)\b", "*"),
    (r"\b(the|this|that|which|each|other) 1\b(?! [-+*/=<>])", r"\1"),
    (
        r"(?<![-+*/^<>=] )(?<!\S)(-?\d[\d.]*) ([<>]=?) ([b-hj-z])\b(?! [-+*/^<>=])",
        lambda match: f"{match[3]} {_MIRRORED[match[2]]} {match[1]}",
    ),
)


def rephrased(tokens: list[str]) -> list[str]:
    """The tokens without fillers, and with "subtracted 3 from 10" and its like written as "10 - 3"."""
    return _REPHRASINGS.apply(" ".join(tokens)).split()


@lru_cache(maxsize=20_000)
def corrected(word: str) -> str:
    """The long mathematical word that this one misses by about a letter, or else the word itself."""
    if not 7 <= len(word) <= 20 or stem(word) in IDEA_OF_STEM or meaning(word) in OPPOSITES_BY_MEANING:
        return word

    # A word that merely begins with a term, as "factory" does, is a word in its own right.
    terms = [
        term for term in IDEA_OF_WORD if term[:2] == word[:2] and len(term) > 6 and not word.startswith(term)
    ]
    return next(iter(get_close_matches(word, terms, n=1, cutoff=0.88)), word)
