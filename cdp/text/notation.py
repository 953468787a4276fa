"""One spelling for the many ways in which students write the same mathematics."""

import re
import unicodedata

from text_to_num import alpha2digit

from cdp.text.rewriter import Rewriter

STOPS = frozenset(".,;?!")

_SIGNS = str.maketrans(
    dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("’‘ʼ`", "'")
    | {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": " not = ", "≈": " about ", "—": ", ", "&": " and "}
    | {"√": " root ", "π": " pi ", "°": " degrees ", "∞": " infinity ", "±": " + or - "}
)
_LATEX = (
    {"times": "*", "cdot": "*", "div": "/", "lt": "<", "gt": ">", "sqrt": "root", "approx": "about"}
    | {"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "not =", "neq": "not ="}
    | {"pm": "+ or -", "infty": "infinity", "circ": "degrees"}
    | dict.fromkeys(("left", "right", "text", "mathrm", "mathbf", "quad", "displaystyle"), "")
)
_PARTS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}
_PLACES = {"10": "tenths", "100": "hundredths", "1000": "thousandths"}
_UNITS = {"cm": "centimetres", "mm": "millimetres", "km": "kilometres", "kg": "kilograms", "ft": "feet"}
_SPELLINGS = _UNITS | {
    "bc": "because", "cuz": "because", "coz": "because", "u": "you", "im": "i am", "teh": "the",
    "meters": "metres", "centimeters": "centimetres", "kilometers": "kilometres", "sqrt": "root",
    "thats": "that is", "its": "it is", "multipled": "multiplied", "idk": "i do not know",
}  # fmt: skip
_CONTRACTIONS = {"re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am"}

_NUMBER = r"\d+(?:\.\d+)?"
_OPERAND = rf"(?:{_NUMBER}|[b-hj-z])"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+|<=|>=|[-+*/=<>^%().,;?!]")
_SIGNED_NUMBER = re.compile(rf"-?{_NUMBER}")
# Signs that may be mathematics or mere punctuation, and that no token keeps.
_DOUBTFUL_SIGN = re.compile(
    r"""
      (?:(?<=[\d)])|(?<=\b[a-z]))!(?!=)     # A factorial.
    | (?:(?<=\d)|(?<=\b[a-z]))'+(?!\w)      # A derivative, or feet.
    | (?<=\d):(?=\d) | (?<=\d\ ):(?=\ \d)   # A ratio.
    | (?<=\d)\.\.\.                         # A decimal that goes on.
    | [¢←-⋿⌈-⌋✓-✘]                          # Cents, arrows, sets, geometry, ticks and crosses.
    """,
    re.VERBOSE,
)
_MORE = "(?:greater|more|bigger|larger|higher)"
_LESS = "(?:less|fewer|smaller|lower)"
_IS = r"\b(?:is |are )?"

# Applied in order to the text as it was typed, where spacing still tells a sign from a subtraction.
_TYPED = Rewriter(
    (r"\\[dt]?frac\s*\{([^{}]{0,80})\}\s*\{([^{}]{0,80})\}", r" {\1}/{\2}"),
    (r"\^\s*\{?\\circ\}?", " degrees "),
    (r"\\[()\[\],;! ]", " "),
    (r"\\([a-z]+)", lambda match: f" {_LATEX.get(match[1], match[1])} "),
    (r"\{(\w+ ?[-+] ?\w+)\}", r"(\1)"),
    (r"\b(?:can ?not|can'?t)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should|must)n'?t\b", r"\1 not"),
    (r"\b(it|that|there|what|he|she)'s\b", r"\1 is"),
    (r"(?<=[a-z])'(re|ve|ll|d|m)\b", lambda match: f" {_CONTRACTIONS[match[1]]}"),
    (r"(?<=[a-z])'s\b", ""),
    (r"(?<=[a-z]{2})-(?=[a-z]{2})|(?<=\b[xy])-(?=[a-z]{3})", " "),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<![\w.)])\.(?=\d)", "0."),
    (r"!=|=/=", " not = "),
    (r"\*\*", "^"),
    (r"\|(?! )([^|]{1,40})(?<! )\|", r" absolute \1 "),
    (r"(?<=\d)x(?=\d)", " * "),
    (r"(?<=[a-z]{2}) -[$£€]?(?=\d)", " negative "),
)

# Applied in order once numbers are in digits and single spaces part the tokens.
_SPACED = Rewriter(
    (r"\bto the (?:power (?:of )?(\d+)|(\d+) (?:st|nd|rd|th) power)", r"^ \1\2"),
    (r"\b(a|\d+) (\d+) (?:rd|th)s?\b", lambda match: _fraction(match[1], match[2])),
    (r"\b(a|\d+) (half|halves|quarters?)\b", lambda match: _fraction(match[1], _PARTS[match[2]])),
    (r"\bhalf\b", "1 / 2"),
    (r"\b(\d+) and (?=\d+ / \d)", r"\1 "),
    (r"(?:(?<=nearest )|\b(?=\d+ ths))(10{1,3}) ths?\b", lambda match: _PLACES[match[1]]),
    (r"\b1 st\b", "first"),
    (r"\b2 nd\b", "second"),
    (rf"{_IS}{_MORE} than or equal to\b|{_IS}at least\b|\bno {_LESS} than\b", ">="),
    (rf"{_IS}{_LESS} than or equal to\b|{_IS}at most\b|\bno {_MORE} than\b", "<="),
    (rf"{_IS}{_MORE} than\b", ">"),
    (rf"{_IS}{_LESS} than\b", "<"),
    (rf"{_IS}(not )?equal to\b|\bdoes (not )equal\b|\bequals\b", r"\1\2="),
    (r"\b(?:multiplied by|times)\b", "*"),
    (r"\bdivided by\b", "/"),
    (rf"\b({_OPERAND}) (?:over|out of) (?={_OPERAND}\b)", r"\1 / "),
    (r"(?<=\d) x (?=\d)", " * "),
    (r"\bplus\b", "+"),
    (r"\b(?:minus|take away)\b", "-"),
    (r"\b(?:percent|per cent)\b", "%"),
    (r"\bsquare root(?: of)?\b", "root"),
    (rf"(\b{_OPERAND}|\)) squared\b", r"\1 ^ 2"),
    (rf"(\b{_OPERAND}|\)) cubed\b", r"\1 ^ 3"),
    (r"(?:(?<=[-+*/=<>^(,] )|(?<=\bis )|(?<=\bat )|(?<=\bgot )|^)- (?=\d)|\bnegative (?=\d)", "-"),
    (r"\bnegative (?=[b-hj-z]\b)", "- "),
    (r"(?<=\d) \* (?=[b-hj-z]\b)", " "),
    (rf"\( (-?{_OPERAND}) \)", r"\1"),
    (r"\.\d*0\b", lambda match: match[0].rstrip("0").rstrip(".")),
)


def tokens(text: str) -> list[str]:
    """Lower-case words, numbers in digits with their sign, ASCII operators, brackets and stops.

    "Twenty-four divided by two" and "$24 \\div 2$" both give ["24", "/", "2"], and a fraction is
    written as a division.
    """
    text = re.sub("[⁰¹²³⁴-⁹⁻]+", r"^\g<0>", re.sub("[¼-¾⅐-⅞]", r" \g<0> ", text))
    text = alpha2digit(_TYPED.apply(_folded(text)), "en", threshold=0)
    text = " ".join(_SPELLINGS.get(token, token) for token in _TOKEN.findall(text))
    return _SPACED.apply(text).split()


def doubtful_signs(text: str) -> list[str]:
    """The signs that `tokens` drops or reads as stops, though they may carry meaning: "5!" or "A ∪ B"."""
    return _DOUBTFUL_SIGN.findall(_folded(text))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_SIGNS).split())


def is_number(token: str) -> bool:
    return _SIGNED_NUMBER.fullmatch(token) is not None


def _fraction(count: str, parts: str | int) -> str:
    return f"{1 if count == 'a' else count} / {parts}"
