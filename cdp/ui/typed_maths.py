"""Raises the power in x^2 and stacks the fraction 3/4, where they can be read in only one way.

Every typed character stays in the page, in order, so copying and screen readers get what was typed.
"""

import re

from django.utils.html import escape, format_html

_TYPED = re.compile(
    r"""
      (?P<address> (?<!\S) \S*? (?: // | www\. | [@\\] | [a-z]\.[a-z]{2,}[/?] ) \S* )
    | (?P<base> [^\W_] | \) ) \^
      (?P<power> [-−]? (?: [0-9]{1,6} (?:\.[0-9]{1,4})? | [a-z] ) | \([^()^\n]{1,16}\) )
    | (?<![0-9]) (?P<top> [1-9][0-9]{0,2} ) / (?P<bottom> 1000 | [1-9][0-9]{0,2} )
    """,
    re.VERBOSE | re.IGNORECASE,
)
# How far to look on each side, which keeps the time linear.
_NEARBY = 16

# What could belong to the power or the denominator, as in x^2y, 2^10/4, 2^3^2, 1/2x, 3/4/2026 and 1/2,5.
_RUNS_ON = re.compile(r"[\w(\[{!%°'√…]|[.,:][0-9]| *(?:[/^⁄]|\*\*)| [0-9]{3}\b")
_IS_ITSELF_A_POWER = re.compile(r"(?:\^|\*\*) *[-−+]?[\w.]*\Z")
# What could claim the numerator, as in 1.5/2, $3/4, 12 ÷ 3/4, x^-1/2 and √9/4, or make a date of it.
_CLAIMED = re.compile(
    r"""
      (?: [\w.)\]}$£€#!%'] | [0-9][,:]
        | (?: [/÷⁄:^√] | \*\* | \b(?:sqrt|root|raíz)(?:\ of|\ de)? ) \ * [-−+]? \ *
        | \b(?:on|due|dated?|since|until|el|día|fecha|(?:mon|tues|wednes|thurs|fri|satur|sun)day),?\ +
      ) \Z
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WHOLE_NUMBER = re.compile(r"[0-9] \Z")
_SAYINGS = {"24/7", "50/50", "9/11"}

_POWER = '<span class="unbroken">{}<sup class="power"><span>^</span>{}</sup></span>'
_FRACTION = '<span class="fraction"><span>{}</span><span>/</span><span>{}</span></span>'


def legible(text: str) -> str:
    """The text as HTML."""
    if "^" not in text and "/" not in text:
        return escape(text)

    parts = []
    end = 0
    for match in _TYPED.finditer(text):
        parts += [escape(text[end : match.start()]), _drawn(match) or escape(match[0])]
        end = match.end()
    return "".join([*parts, escape(text[end:])])


def _drawn(match: re.Match[str]) -> str:
    """A power or a fraction as HTML; empty if its neighbours leave any doubt."""
    before = match.string[max(0, match.start() - _NEARBY) : match.start()]
    after = match.string[match.end() : match.end() + _NEARBY]
    if match["address"] or _RUNS_ON.match(after):
        return ""
    if match["power"]:
        is_sure = _is_whole_power(match["power"], before, after)
        return format_html(_POWER, match["base"], match["power"]) if is_sure else ""
    is_sure = match[0] not in _SAYINGS and _is_fraction(int(match["top"]), int(match["bottom"]), before)
    return format_html(_FRACTION, match["top"], match["bottom"]) if is_sure else ""


def _is_whole_power(power: str, before: str, after: str) -> bool:
    # Students often write 2^n+1 for 2^(n+1).
    may_go_on = power[-1].isalpha() and after.startswith(("+", "-", "−"))
    return not may_go_on and not _IS_ITSELF_A_POWER.search(before)


def _is_fraction(top: int, bottom: int, before: str) -> bool:
    # 1 1/2 is a mixed number, but 1 200/4 may be 1200 divided by 4.
    may_be_thousands = _WHOLE_NUMBER.search(before) and (top >= 100 or top >= bottom)
    return not may_be_thousands and not _CLAIMED.search(before)
