"""The values of the numbers in a text, so that 1/4, 0.25 and 25% are one number."""

import re
from fractions import Fraction

_DIGITS = r"\d{1,15}(?:\.\d{1,15})?"
_NUMBER = re.compile(rf"(?<!\S)(-?)(?:(\d{{1,3}}) (?=\d / \d))?({_DIGITS})(?: / ({_DIGITS})| (%))?(?!\S)")


def values(tokens: list[str]) -> dict[Fraction, str]:
    """Each value with its first spelling. A division gives its two numbers, and its value if it is a fraction."""
    found: dict[Fraction, str] = {}
    for match in _NUMBER.finditer(" ".join(tokens)):
        sign, whole, top, bottom, percent = match.groups("")
        readings = [(Fraction(sign + top), sign + top)]
        if percent:
            readings.append((Fraction(sign + top) / 100, f"{sign}{top}%"))
        if bottom and Fraction(bottom):
            value = int(whole or 0) + Fraction(top) / Fraction(bottom)
            readings.append((Fraction(bottom), bottom))
            if value.denominator > 1:
                readings.append((-value if sign else value, match[0].replace(" / ", "/")))
        if whole:
            readings.append((Fraction(whole), whole))
        for value, spelling in readings:
            found.setdefault(value, spelling)
    return found
