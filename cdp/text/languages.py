"""The languages that an item can be in."""

import re
from typing import Literal

Language = Literal["en", "es"]

ENGLISH: Language = "en"
SPANISH: Language = "es"
LANGUAGE_NAMES: dict[str, str] = {ENGLISH: "English", SPANISH: "Spanish"}

_SPELLINGS: dict[Language, str] = {
    ENGLISH: r"en([-_]\w+)?|eng|english|ingl[eé]s",
    SPANISH: r"es([-_]\w+)?|spa|spanish|espa[nñ]ol|castellano",
}


def language_named(name: str) -> Language | None:
    """Reads a language as a sheet may give it: "es", "es-MX", "Spanish" or "Español"."""
    spelt = name.strip().casefold()
    return next((code for code, pattern in _SPELLINGS.items() if re.fullmatch(pattern, spelt)), None)


def noting_spanish(prompt: str, language: str, note: str) -> str:
    """Adds the note for a Spanish item. An English item's prompt is left as stored keys know it."""
    return f"{prompt.rstrip()}\n\n{note}" if language == SPANISH else prompt
