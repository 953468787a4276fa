r"""Text as HTML: maths in \( \) and \[ \] becomes MathML, and `typed_maths` draws plain powers and fractions.

All else stays as typed. So does a formula with any part that a browser would drop or draw wrongly.
"""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from latex2mathml.converter import convert_to_element

from cdp.ui.typed_maths import legible

# A formula never spans another opening bracket, which keeps the search linear on unclosed ones.
# A backslash is read with the character after it, so that the row break \\[4pt] opens nothing.
_FORMULA = re.compile(r"(?<!\\)(?:\\\(((?:[^\\]|\\[^(])+?)\\\)|\\\[((?:[^\\]|\\[^\[])+?)\\\])")
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")
# Macros can expand without bound, and a student has no use for them.
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
# LaTeX raises only the 1 of 2^10, which is seldom what was meant.
_UNBRACED = re.compile(r"(?:[\^_]|\\sqrt) ?(?:-\w|\d\.?\d|\()")
_ESCAPED_SIGN = re.compile(r"\\([%$&#_])")
_LONGEST_FORMULA = 2000

# What the converter misreads, and what it is given instead.
_RESPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    # To LaTeX, a bare % hides the rest of the line; to a student it is a percentage.
    (r"(\\text\{[^{}]*\}|\\.)|%", lambda match: match[1] or r"\%"),
    (r"\{aligned\}", "{align*}"),
    (r"\{gather(?:ed|\*)?\}", "{matrix}"),
    (r"\\\\\*?\[ ?-?[\d.]+ ?[a-z]{2} ?\]", r"\\\\"),
    (r"\\not ?=", r"\\neq "),
    # A rule along a table's top or left edge, or a doubled one, would shift every other rule.
    (r"(?<=\\begin\{array\}\{)\|*([^{}]*\})(?:\s*\\hline)*", lambda match: match[1].replace("||", "|")),
    (r"\\hline(?:\s*\\hline)+", r"\\hline"),
)

_PARTS_NEEDED = {
    "mfrac": 2, "mover": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "msubsup": 3, "munderover": 3,
}  # fmt: skip
_TAGS = {
    "math", "mi", "mn", "mo", "mpadded", "mphantom", "mrow", "mspace", "msqrt", "mstyle",
    "mtable", "mtd", "mtext", "mtr", *_PARTS_NEEDED,
}  # fmt: skip
# Chromium ignores columnalign, data-ruled, most of mathvariant, and notation. base.css draws them.
_ATTRIBUTES = {
    "accent", "columnalign", "data-ruled", "display", "displaystyle", "fence", "form", "linethickness",
    "mathvariant", "notation", "stretchy", "width",
}  # fmt: skip
# These only adjust size and spacing, so a formula says the same without them.
_COSMETIC_ATTRIBUTES = {
    "columnspacing", "depth", "height", "largeop", "lspace", "mathsize", "maxsize", "minsize",
    "movablelimits", "rowspacing", "rspace", "scriptlevel", "separator", "voffset", "xmlns",
}  # fmt: skip
_FONTS = {"normal", "bold", "italic", "bold-italic", "sans-serif", "monospace"}
_BAR = "&#x02015;"
# For a \not that has no sign of its own. It lands beside the sign that it should cross.
_LOOSE_SLASH = "&#x029F8;"
_BAR_SIDES = {"mover": "top", "munder": "bottom"}

_CLEANER = nh3.Cleaner(tags=_TAGS, attributes={"*": _ATTRIBUTES})


def render(text: str) -> SafeString:
    parts = []
    end = 0
    for match in _FORMULA.finditer(text):
        mathml = _mathml(match[1] or match[2], "inline" if match[1] else "block")
        parts += [legible(text[end : match.start()]), mathml or escape(match[0])]
        end = match.end()
    return mark_safe("".join([*parts, legible(text[end:])]))


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    """A formula as MathML; empty if it cannot be drawn."""
    if len(latex) > _LONGEST_FORMULA or _MACRO.search(latex) or _UNBRACED.search(latex):
        return ""
    for pattern, replacement in _RESPELLINGS:
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex, display=display)
    except Exception:  # The converter's errors share no base class.
        return ""

    for element in root.iter():
        _mark_lines(element)
        _mark_rules(element)
        text = _ESCAPED_SIGN.sub(lambda match: f"&#x{ord(match[1]):x};", element.text or "")
        if _is_unread(element.tag, text) or not _can_be_drawn(element):
            return ""
        # The library's own serialiser unescapes everything, which would turn \text{<b>} into markup.
        element.text = _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), text)
    mathml = _CLEANER.clean(tostring(root, encoding="unicode"))
    return f'<span class="formula">{mathml}</span>'


def _mark_lines(element: Element) -> None:
    """Makes a strike, box or bar a plain row, whose `notation` the style sheet draws in every browser."""
    if element.tag == "menclose":
        element.tag = "mrow"
    # Chromium's own bar is one character wide, which would change which digits of a decimal recur.
    if element.tag in _BAR_SIDES and len(element) == 2 and element[1].text == _BAR:
        element.attrib = {"notation": _BAR_SIDES[element.tag]}
        element.tag = "mrow"
        del element[1]


def _mark_rules(table: Element) -> None:
    """Moves a table's rules to its rows and cells, where a style sheet can draw them."""
    for row, rule in zip(table, table.attrib.pop("rowlines", "").split(), strict=False):
        if rule != "none":
            row.set("data-ruled", "")
    column_rules = table.attrib.pop("columnlines", "").split()
    for row in table:
        for cell, rule in zip(row, column_rules, strict=False):
            if rule != "none":
                cell.set("data-ruled", "")


def _is_unread(tag: str, text: str) -> bool:
    """Whether the converter passed on an unknown command, or a stray & or brace, as if it were a letter."""
    return "\\" in text or (tag == "mi" and text in ("&", "{", "}"))


def _can_be_drawn(element: Element) -> bool:
    return (
        element.tag in _TAGS
        and element.text != _LOOSE_SLASH
        and len(element) == _PARTS_NEEDED.get(element.tag, len(element))
        and set(element.attrib) <= _ATTRIBUTES | _COSMETIC_ATTRIBUTES
        and element.get("mathvariant", "normal") in _FONTS
    )
