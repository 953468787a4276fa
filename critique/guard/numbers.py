"""The values of the numbers in normalised text, so that 1/4, 0.25 and 25% are one number."""

import re
from fractions import Fraction

_DIGITS = r"\d{1,15}(?:\.\d{1,15})?"
NUMBER = rf"(?<!\S)-?(?:\d{{1,3}} (?=\d / \d))?{_DIGITS}(?: / {_DIGITS}| %)?(?!\S)"


def values(notation: str) -> dict[Fraction, str]:
    """Each value with a spelling of it. A fraction is one number; a percentage is read both ways."""
    found = {}
    for number in re.findall(NUMBER, notation):
        above, _, below = number.removesuffix(" %").partition(" / ")
        *whole, top = (abs(Fraction(part)) for part in above.split())
        if bottom := Fraction(below or 1):
            value = (sum(whole) + top / bottom) * (-1 if number[0] == "-" else 1)
            spelling = number.replace(" / ", "/").replace(" %", "%")
            found[value] = spelling
            if number.endswith("%"):
                found[value / 100] = spelling
    return found


def values_and_parts(notation: str) -> dict[Fraction, str]:
    """Like `values`, but a fraction also mentions its two numbers.

    It may be a division, so it does not mention a whole result.
    """
    fractions = {value: spelling for value, spelling in values(notation).items() if value.denominator > 1}
    return values(notation.replace(" / ", " : ")) | fractions
