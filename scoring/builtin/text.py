"""Cutting text into passages and words, without losing its maths."""

import re
import unicodedata

from datasets.content import Content

PASSAGE_CHARACTERS = 300

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|\n")
_PASSAGE = re.compile(rf"\S.{{0,{PASSAGE_CHARACTERS - 1}}}(?!\S)|\S{{{PASSAGE_CHARACTERS}}}")
_TOKEN = re.compile(r"\d*\.\d+|\d+|[^\W\d_]+|[-+*/^=<>≤≥≠%√]")
_NOTATION = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "’": "'", "²": "^2", "³": "^3"})


def student_texts(content: Content) -> list[str]:
    return [content.initial_answer, *content.student_turns]


def duplicate_key(content: Content) -> str:
    """Equal when the student's words differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, "".join(student_texts(content)).casefold()))


def passages(text: str) -> list[str]:
    """The sentences, long ones cut at a space. Each is an exact substring, so it can be quoted."""
    return [piece.strip() for sentence in _SENTENCE_END.split(text) for piece in _PASSAGE.findall(sentence)]


def tokens(text: str) -> list[str]:
    """Words, numbers and operators."""
    plain = unicodedata.normalize("NFKC", text.translate(_NOTATION)).casefold()
    return _TOKEN.findall(plain.replace("n't", " not"))
