"""The ordinary ways of writing correct, partial and incorrect."""

import re
import unicodedata
from collections.abc import Collection

from datasets.content import CORRECT, INCORRECT, PARTIAL


def _meanings(correct: str, partial: str, incorrect: str) -> dict[str, str]:
    spellings = {CORRECT: correct, PARTIAL: partial, INCORRECT: incorrect}
    return {word: label for label, words in spellings.items() for word in words.split()}


_WORDS = _meanings(
    "correct right fullycorrect completelycorrect allcorrect fullcredit fullmarks",
    "partial partially partly part partiallycorrect partlycorrect partcorrect partialcorrect partialcredit "
    "partiallyright partlyright partright semicorrect somewhatcorrect halfcorrect halfright",
    "incorrect wrong notcorrect notright nocredit",
)
_YES_OR_NO = _meanings("yes true ✓ ✔ ✅ ☑", "", "no false ✗ ✘ ✖ ❌")
# C is also a grade and 1 is also the foot of a scale, so a code is read only if its whole set fits.
_LETTER_CODES = (_meanings("c", "p pc", "i"), _meanings("y", "", "n"), _meanings("t", "", "f"))
_NUMBER_CODES = (_meanings("1", "", "0"),)

_DECORATION = re.compile(r"[\s\u200b-\u200d\u2060\ufe0f\ufeff]|(?<=[a-z])[-‐–_.!]+|(?<=\d)[.,]0+\s*$")
_SCORE = re.compile(r"[-+−]?[\d.,/⁄%]+")


def _plain(value: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFKC", value).casefold())


def is_label_word(value: str) -> bool:
    """True for a value that can hardly be anything but a label, unlike 1 or yes."""
    return len(value) < 40 and _plain(value) in _WORDS


def is_blank(value: str) -> bool:
    """True for an empty cell, or for how statistics packages and people write that a rater gave nothing."""
    return value.strip().casefold() in ("", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—")


def is_score(value: str) -> bool:
    return bool(_SCORE.fullmatch(_plain(value)))


def guess_meanings(values: Collection[str]) -> dict[str, str | None]:
    """The label for each of one column's values, or None where only its author can say."""
    plain = {value: _plain(value) for value in values}
    known = _WORDS | _YES_OR_NO
    others = set(plain.values()) - known.keys()
    numbers = {value for value in others if any(map(str.isdigit, value))}
    letters = {value for value in others - numbers if len(value) <= 2}
    for used, codes in ((numbers, _NUMBER_CODES), (letters, _LETTER_CODES)):
        known |= next((code for code in codes if used <= code.keys()), {})
    return {value: known.get(spelling) for value, spelling in plain.items()}
