"""What an item asks students to write. A problem that begins "Explain" has no separate answer."""

import re
from typing import Literal

AsksFor = Literal["answer_first", "explanation_only"]

ANSWER_FIRST: AsksFor = "answer_first"
EXPLANATION_ONLY: AsksFor = "explanation_only"
ASKS_FOR_NAMES: dict[str, str] = {
    ANSWER_FIRST: "An answer, then an explanation",
    EXPLANATION_ONLY: "Only an explanation",
}

_SPELLINGS: dict[AsksFor, str] = {
    ANSWER_FIRST: r"answer first|both|(an )?answer (then|and) (an )?explanation",
    EXPLANATION_ONLY: r"(only )?(an )?explanation( only)?|no (separate )?answer",
}


def asks_for_named(name: str) -> AsksFor | None:
    """Reads it as a sheet may give it: "explanation_only", "Explanation only" or "Only an explanation"."""
    spelt = " ".join(re.findall(r"[^\W_]+", name.casefold()))
    return next((code for code, pattern in _SPELLINGS.items() if re.fullmatch(pattern, spelt)), None)
