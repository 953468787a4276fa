"""A workbook's number as the person who typed it saw it, but never rounded."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

_CURRENCY = re.compile(r"[$£€]")
_LOCALE = re.compile(r"\[\$(?=-)[^\]]*\]|\[\$")
_PADDING = re.compile(r"[_*].")
_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_PIECE = re.compile(
    r"""
      "(?P<quoted>[^"]*)" | \\(?P<escaped>.)
    | (?P<digits>[0#?]|general)
    | \[[^\]]*\] | [_*]. | e[-+] | [.,%/@()]  # Colours, padding and the number's own signs.
    | (?P<bare>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A format that shows thousands as "k", or whose unit depends on the size of the number.
_SCALED = re.compile(r"[0#],+(?![0#,])|\[[<>=]")


def number_text(value: float, number_format: str = "") -> str:
    """Writes a number as its format shows it. Typing 50%, $14.89 or 1 1/2 stores only a bare number."""
    # Spreadsheets keep 15 digits; any beyond are binary noise.
    number = Decimal(f"{value:.15g}")
    if not number_format or not number.is_finite():
        return f"{number:f}"

    first_section = number_format.split(";")[0]
    before, after = _words_around(first_section)
    return before + _figure(number, value, first_section) + after


@lru_cache(maxsize=256)
def _words_around(number_format: str) -> tuple[str, str]:
    """The text that a format puts before and after the number, such as "x = " and " cm", less currency."""
    stretches = [""]
    for piece in _PIECE.finditer(number_format):
        if piece["digits"]:
            stretches.append("")
        else:
            stretches[-1] += _CURRENCY.sub("", piece["quoted"] or piece["escaped"] or piece["bare"] or "")

    if len(stretches) == 1 or _SCALED.search(number_format):
        return "", ""
    return stretches[0].lstrip(), stretches[-1].rstrip()


def _figure(number: Decimal, value: float, number_format: str) -> str:
    """The number with its sign, and any currency or percent sign."""
    shown = _PADDING.sub("", _LOCALE.sub("", number_format))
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
