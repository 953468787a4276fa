"""One spelling for Spanish text: no accents, numbers in digits, and a point for the decimal comma."""

import re
import unicodedata

from text_to_num import alpha2digit

from cdp.text import notation
from cdp.text.rewriter import Rewriter

_UNACCENTED = str.maketrans("áéíóúüñ¡«»ºª", "aeiouun     ")
_PARTS = {"medi": 2, "terci": 3, "tercer": 3, "cuart": 4, "quint": 5, "sext": 6, "septim": 7, "octav": 8}
_PARTS |= {"noven": 9, "decim": 10, "onceav": 11, "doceav": 12, "quinceav": 15, "dieciseisav": 16}
_PARTS |= {"veinteav": 20, "centesim": 100, "milesim": 1000}
_PART = rf"({'|'.join(_PARTS)})"
# Articles, "first" and "second" are seldom numbers, and the names of parts are read with their count.
_NO_CARDINAL = re.compile(
    rf"\b((?<!nta y )un[ao]?s?(?! millon| coma| punto \w*[^aeo] )|primer\w*|segund\w+|por cien(?:to)?"
    rf"|(?:{'|'.join(_PARTS)})[oa]?s?)\b"
)
# Only its marks tell a yes-or-no question from a statement. One with these words is open, or a request.
_OPEN = re.compile(
    r"\b(?:qué|c[oó]mo|cu[aá]l|cu[aá]nt|d[oó]nde|qui[eé]n|cuándo|por ?que|pued|pod|hay|hubo|alg[ouú]"
    r"|cuent|cont[aá]|dec[ií]s|explic|quier|anim|gustar|import|parece (?:bien )?si|recuerd|acuerd|record|ayud"
    r"|dices|dir[ií]a|muestr|enseñ|describ|compart|empez|prob|intentamos|seguimos|vale|de acuerdo)"
    r"|^(?:\w+ ){0,2}que\b"
)
_FOR_SIGNS = {"not": "no", "root": "raiz", "degrees": "grados", "negative": "-", "about": "aproximadamente"}
_FOR_SIGNS |= {"centimetres": "centimetros", "millimetres": "milimetros", "kilometres": "kilometros"}
_FOR_SIGNS |= {"kilograms": "kilos", "absolute": "absoluto", "infinity": "infinito"}

# Applied in order, while the text still has its accents and opening marks.
_ACCENTED = Rewriter(
    (r"¿([^¿?]*)", lambda match: f", {'' if _OPEN.search(match[1]) else 'acaso '}{match[1]}"),
    (r"\bsí(?= (?:es|son|está|que|lo|funciona|da)\b)", "si ,"),
    (r"(?<=o)(?:/as?\b|\(a\))", ""),
    # Without its accent it would be a remainder.
    (r"\brestó\b", "resta"),
)
_TYPED = Rewriter(
    (r"\{,\}", ","),
    (r"\((-?\d+),(-?\d+)\)", r"(\1, \2)"),
    # Spain writes 1.200 and Mexico 1,200.
    (r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?!\d)", lambda match: match[0].replace(match[1], "")),
    (r"(?<!\d)\d+(?:,\d+){2,}", lambda match: match[0].replace(",", ", ")),
    (r"(?<=\d) ?: ?(?=\d)", " / "),
    (r"\bveintidos\b", "veintidós"),
    (r"\bveintitres\b", "veintitrés"),
    (r"\bveintiseis\b", "veintiséis"),
    (r"\b(?:xq|pq|xk|porq|porke)\b", "porque"),
    (r"(?<=\d [yo] )[-−](?=\d)", "menos "),
    (r"\bnose\b", "no se"),
    # These two would be read as English.
    (r"\bten\b", "tenga"),
    (r"\bu\b", "o"),
)
_OPERAND = r"(?:\d[\d.]*|[b-df-np-xz])"
_SPACED = Rewriter(
    (r"\bpor cien(?:to)?\b", "%"),
    (r"(?<=\d) (?:coma|punto) (?=\d)", "."),
    (r"\b(\d+) (?:\w+ )?y medi[oa]\b", r"\1 1 / 2"),
    (
        rf"\b(una?|\d+) {_PART}(?:os|as|[oa](?= partes?\b| de| [^a-z]| [yoe]s?\b|$))(?: partes?)?\b",
        lambda match: f"{match[1] if match[1].isdigit() else 1} / {_PARTS[match[2]]}",
    ),
    (rf"\bla {_PART}a parte\b", lambda match: f"1 / {_PARTS[match[1]]}"),
    (r"\b(?:la )?mitad\b", "1 / 2"),
    (r"\b(cuart|quint|sext|septim|octav|noven|terci)[oa]s?\b", lambda match: str(_PARTS[match[1]])),
    (r"\b(\d+) (?:enteros? )?y (?=\d+ / \d)", r"\1 "),
    (r"\buna? ((?:\w+ )?)o 2 ?", r"una \1"),
    (r"(?<!cada )\buno\b", "1"),
    (r"\b(?:es )?mayor o igual (?:que|a)\b", ">="),
    (r"\b(?:es )?menor o igual (?:que|a)\b", "<="),
    (r"\b(?:es )?igual a(?= -?\d)", "="),
    (rf"\b({_OPERAND}) (?:dividido (?:entre|por|en)|dividido|entre|sobre) (?=-?\d)(?!\S+ y \d)", r"\1 / "),
    (rf"\b({_OPERAND}) (?:multiplicado por|por|veces) (?=-?\d)", r"\1 * "),
    (rf"\b({_OPERAND}) mas (?=-?\d)", r"\1 + "),
    (rf"\b({_OPERAND}) menos (?=-?\d)", r"\1 - "),
    (r"(?<!al )(?<!lo )(?<!mas o )\bmenos (?=\d)", "-"),
    (r"(?<![\d-])\b(\d+) negativo\b", r"-\1"),
    (r"\bal cuadrado\b", "^ 2"),
    (r"\bal cubo\b", "^ 3"),
    (r"\belevado a(?: la)?\b", "^"),
    (r"\braiz cuadrada\b", "raiz"),
)


def tokens(text: str) -> list[str]:
    """As in English: "Siete coma ocho" and "7,8" both give ["7.8"], and "tres cuartos" ["3", "/", "4"]."""
    text = " ".join(unicodedata.normalize("NFC", text).casefold().split())
    text = _TYPED.apply(_ACCENTED.apply(text).translate(_UNACCENTED))
    pieces = _NO_CARDINAL.split(text)
    pieces[::2] = [alpha2digit(piece, "es", threshold=0) for piece in pieces[::2]]
    text = re.sub(r"(?<=\d),(?=\d)", ".", "".join(pieces))
    written = " ".join(_FOR_SIGNS.get(token, token) for token in notation.tokens(text))
    return _SPACED.apply(written).split()
