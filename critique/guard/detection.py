"""Which language a text is in. Replies are too short for a statistical detector, so words are counted."""

import re
import unicodedata
from collections.abc import Set
from functools import lru_cache

from text_to_num import alpha2digit

from cdp.text.vocabulary import IDEAS
from critique.guard.language import RULES, LanguageRules

LEAST_KNOWN_SHARE = 0.4

_NUMBER_LANGUAGES = ("en", "es", "fr", "pt")
# Numbers in one of those, and everyday words or names in another.
_NO_NUMBERS = {"cent", "cents", "once", "ten", "mil", "mille"}
# Common in French, Portuguese, Italian, Catalan or German, and no word of English or Spanish.
_NEIGHBOURS = """
    est et je vous ton ta ce cette qui quoi pourquoi peux pouvez avec dans pas une du au aux il oui
    merci reponse fait trouve expliquer voce nao sim sao um uma em essa esse isso isto seu sua pode podes
    resposta obrigado obrigada fez foi mais muito pensou chegou qual quais quanto quantos com ao na pra tua
    che perche hai puoi sono della questo grazie risposta fatto aixo amb pots teva fet perque molt gracies
    ist das der und wie warum nicht sind hast kannst deine antwort danke
"""
_FOREIGN = {*_NEIGHBOURS.split(), *(word for rules in RULES.values() for word in rules.commonest)}
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
# "DE" names a segment, in any language.
_LABEL = re.compile(r"\b[A-Z]{2,3}\b")
_SENTENCE_END = re.compile(r"[.?!\n]")
_MATHS_SCRIPTS = ("LATIN", "GREEK", "MATHEMATICAL", "DOUBLE-STRUCK", "SCRIPT", "MICRO", "MODIFIER", "SUPER")


@lru_cache(maxsize=2048)
def language_of(text: str, expected: str) -> str:
    """The language to read a criterion or a student's turn in. A tie goes to the item's."""
    words = _words(_LABEL.sub("", text))

    def evidence(language: str) -> tuple[int, bool]:
        rules = RULES[language]
        # Cognates abound, so a word that is merely listed counts for less than one of the commonest.
        count = sum(3 * (word in rules.commonest) + _is_listed(word, rules) for word in words)
        is_expected = language == expected
        return count + is_expected, is_expected

    return max(RULES, key=evidence)


def is_written_in(language: str, reply: str, problem: str) -> bool:
    """Whether every sentence of a reply is in the language, as far as its words can tell."""
    rules = RULES[language]
    letters = set(unicodedata.normalize("NFKC", reply)) - set(problem)
    if any(each.isalpha() and not unicodedata.name(each, "").startswith(_MATHS_SCRIPTS) for each in letters):
        return False

    given = set(_words(problem))
    known = total = 0
    for sentence in _SENTENCE_END.split(reply):
        words = _words(sentence)
        unknown = [word for word in words if not _is_known(word, language, given)]
        if any(_is_number(word, other) for word in unknown for other in _NUMBER_LANGUAGES):
            return False
        foreign = sum(word in _FOREIGN and word not in rules.commonest for word in unknown)
        if 2 * foreign > len(words) - len(unknown):
            return False
        known += len(words) - len(unknown)
        total += len(words)
    return known >= LEAST_KNOWN_SHARE * total


def _is_known(word: str, language: str, given: Set[str]) -> bool:
    rules = RULES[language]
    if word in given or word in rules.commonest or word in rules.plain:
        return True
    return word not in _FOREIGN and (_is_listed(word, rules) or _is_number(word, language))


def _is_listed(word: str, rules: LanguageRules) -> bool:
    return rules.stem(word) in rules.listed or rules.meaning(word) in IDEAS


@lru_cache(maxsize=20_000)
def _is_number(word: str, language: str) -> bool:
    # Shorter ones are as often a name or a unit.
    if len(word) < 3 or word in _NO_NUMBERS:
        return False
    return alpha2digit(word, language, threshold=0).isdigit()


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(each for each in letters if not unicodedata.combining(each)))
