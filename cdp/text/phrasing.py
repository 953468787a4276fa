"""One phrasing for the many ways in which students describe the same step."""

from cdp.text.rewriter import Rewriter

_TERM = r"(?:(?<!\S)-?\d[\d.]*(?!\S)(?: / \d+)?(?: [b-hj-z]\b)?|\b[b-hj-z]\b)"
_GIVES = "(?:(?:and|to) (?:i )?(?:got|get)|(?:which )?(?:is|gives|makes))"
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_REPHRASINGS = Rewriter(
    (r"\b(?:take|takes|took|taking) (?:away|off)\b", "subtracted"),
    (rf"\b(?:take|takes|took|taking) ({_TERM}) (?:away|off)\b", r"subtracted \1"),
    (rf"\b(?:subtract\w*|take|took) ({_TERM}) from ({_TERM})", r"did \2 - \1"),
    (rf"\badd(?:ed|ing)? ({_TERM}) (?:and|to) ({_TERM})(?: together)?", r"did \1 + \2"),
    (rf"\bmultipl(?:y|ied|ying) ({_TERM}) (?:by|and|with) ({_TERM})(?: together)?", r"did \1 * \2"),
    (rf"\bdivid(?:e|ed|ing) ({_TERM}) by ({_TERM})", r"did \1 / \2"),
    (rf"([-+*/^] {_TERM}) (?:, )?{_GIVES} (?=-?\d)", r"\1 = "),
    (r"\b(?:work|figur)(?:e|ed|ing)? out\b", "calculated"),
    (r"\b(?:um+|uh+|erm?|basically|actually|just|really|ok|okay|i think|i mean)\b", ""),
    (r"\b(add\w*|sum\w*|split\w*|divid\w*|end\w*|set|came|come)( \w+| the \w+)? up\b", r"\1\2"),
    (r"\b(wr[io]t\w*|break|broke)( \w+| the \w+)? down\b", r"\1\2"),
    (r"\b(?:doubl(?:e|ed|es|ing)|twice)\b", "* 2"),
    (r"\btripl(?:e|ed|es|ing)\b", "* 3"),
    (r"\btop number", "numerator"),
    (r"\bbottom number", "denominator"),
    (r"\bplug(?:s|ged|ging)?\b", "substituted"),
    (r"\bhalv(?:e|ed|es|ing)\b", "/ 2"),
    (r"\btimes(?:ed|ing)\b", "*"),
    (r"\b(the|this|that|which|each|other) 1\b(?! [-+*/=<>])", r"\1"),
    (
        r"(?<![-+*/^<>=] )(?<!\S)(-?\d[\d.]*) ([<>]=?) ([b-hj-z])\b(?! [-+*/^<>=])",
        lambda match: f"{match[3]} {_MIRRORED[match[2]]} {match[1]}",
    ),
)


def rephrased(tokens: list[str]) -> list[str]:
    """The tokens without fillers, and with "subtracted 3 from 10" and its like written as "10 - 3"."""
    return _REPHRASINGS.apply(" ".join(tokens)).split()
