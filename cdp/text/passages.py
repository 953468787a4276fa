"""Cutting text into passages and words, without losing its maths."""

import re
import unicodedata

PASSAGE_CHARACTERS = 300
NEGATIONS = frozenset({"not", "no", "never"})

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_PASSAGE = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{{PASSAGE_CHARACTERS}}}")
_TOKEN = re.compile(r"\d*\.\d+|\d+|[^\W\d_]+|[-+*/^=<>≤≥≠%√]")
_NOT = re.compile(r"\b(?:can|won|(do|does|did|is|are|was|were|has|have|would|could|should)n)'?t\b|\bcannot\b")
_NOTATION = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "’": "'", "²": "^2", "³": "^3"})
_FILLER = re.compile(
    "an?|the|am|is|are|was|were|be|been|being|do|does|did|has|have|had|will|would|can|could|should|must"
    "|of|to|in|on|at|for|by|with|as|and|or|so|because|since|that|which|this|these|those|there"
    "|i|we|you|he|she|it|they|his|her|its|their|s"
)


def passages(text: str) -> list[str]:
    """The sentences, long ones cut at a space. Each is an exact substring, so it can be quoted."""
    return [piece.strip() for sentence in _SENTENCE_END.split(text) for piece in _PASSAGE.findall(sentence)]


def literal_tokens(text: str) -> list[str]:
    """Words, numbers and operators, much as written: unlike `notation.tokens`, "two" stays "two"."""
    plain = unicodedata.normalize("NFKC", text.translate(_NOTATION)).casefold()
    return _TOKEN.findall(_NOT.sub(r"\1 not", plain))


def key_words(text: str) -> list[str]:
    """The literal tokens, less those that only hold a sentence together."""
    return [token for token in literal_tokens(text) if not _FILLER.fullmatch(token)]
