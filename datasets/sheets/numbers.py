"""A workbook's number as the person who typed it saw it, but never rounded."""

import re
from decimal import Decimal
from fractions import Fraction

_CURRENCY = re.compile(r"[$£€]")
_LOCALE = re.compile(r"\[\$(?=-)[^\]]*\]|\[\$")
_PADDING = re.compile(r"[_*].")
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')


def number_text(value: float, number_format: str = "") -> str:
    """Writes a number as its format shows it. Typing 50%, $14.89 or 1 1/2 stores only a bare number."""
    # Spreadsheets keep 15 digits; any beyond are binary noise.
    number = Decimal(f"{value:.15g}")
    if not number_format or not number.is_finite():
        return f"{number:f}"
    shown = _PADDING.sub("", _LOCALE.sub("", number_format.split(";")[0]))
    pattern = _LITERAL.sub("", shown)
    if "?/" in pattern:
        return _fraction(value, mixed=" " in pattern.strip()) or f"{number:f}"
    percent = "%" if "%" in pattern else ""
    size = abs(number * 100 if percent else number).normalize()
    fixed = re.search(r"\.(0+)(?!0*E)", pattern)
    places = max(len(fixed[1]) if fixed else 0, len(f"{size:f}".partition(".")[2]))
    text = f"{size:{',' if '#,#' in pattern else ''}.{places}f}{percent}"
    if currency := _CURRENCY.search(shown):
        text = text + currency[0] if "0" in shown[: currency.start()] else currency[0] + text
    return "-" + text if number < 0 else text


def _fraction(value: float, mixed: bool) -> str:
    fraction = Fraction(abs(value)).limit_denominator(999)
    if fraction.denominator == 1 or abs(fraction - abs(value)) > 1e-12:
        return ""
    whole, rest = divmod(fraction, 1)
    return ("-" if value < 0 else "") + (f"{whole} {rest}" if mixed and whole else str(fraction))
