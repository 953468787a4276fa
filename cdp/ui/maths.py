r"""Text as HTML: maths in \( \) and \[ \] becomes MathML, and everything else stays as typed."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import tostring

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from latex2mathml.converter import convert_to_element

# A formula never spans another opening bracket, which keeps the search linear on unclosed ones.
_FORMULA = re.compile(r"\\\(((?:(?!\\\().)+?)\\\)|\\\[((?:(?!\\\[).)+?)\\\]", re.DOTALL)
_CHARACTER_REFERENCE = re.compile(r"&#x[0-9A-Fa-f]+;")
# Macros can expand without bound, and a student has no use for them.
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")
# To LaTeX, a bare % hides the rest of the line; to a student it is a percentage.
_BARE_PERCENT = re.compile(r"(\\text\{[^{}]*\}|\\.)|%")
_LONGEST_FORMULA = 2000

_CLEANER = nh3.Cleaner(
    tags={
        "math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt",
        "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
    },
    attributes={
        "*": {"accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"}
        | {"mathvariant", "notation", "stretchy", "width"}
    },
)  # fmt: skip


def render(text: str) -> SafeString:
    parts, end = [], 0
    for match in _FORMULA.finditer(text):
        mathml = _mathml(match[1] or match[2], "inline" if match[1] else "block")
        parts += [escape(text[end : match.start()]), mathml or escape(match[0])]
        end = match.end()
    return mark_safe("".join([*parts, escape(text[end:])]))


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    """Empty for a formula that cannot be drawn."""
    if len(latex) > _LONGEST_FORMULA or _MACRO.search(latex):
        return ""
    latex = _BARE_PERCENT.sub(lambda match: match[1] or r"\%", latex).replace("{aligned}", "{align*}")
    try:
        root = convert_to_element(latex, display=display)
        # The library's own serialiser unescapes everything, which would turn \text{<b>} into markup.
        for element in root.iter():
            element.text = _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), element.text or "")
        return _CLEANER.clean(tostring(root, encoding="unicode"))
    except Exception:  # The converter's errors share no base class.
        return ""
