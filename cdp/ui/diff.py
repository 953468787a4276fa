"""Word-level differences between two texts."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

# Each word keeps its trailing space, so that spaces alone never count as matching text.
_WORD = re.compile(r"(?:\w+|[^\w\s])\s*|\s+")


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


def word_diff(old: str, new: str) -> list[Piece]:
    before = _WORD.findall(old)
    after = _WORD.findall(new)
    matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after])

    pieces = []
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_text = "".join(before[old_start:old_end])
        new_text = "".join(after[new_start:new_end])
        if action == "equal":
            pieces.append(Piece("same", new_text))
        else:
            pieces += [Piece("removed", old_text), Piece("added", new_text)]
    return [piece for piece in pieces if piece.text]


def likeness(old: str, new: str) -> float:
    """The share of their words that two texts have in common and in order, from 0 to 1."""
    return SequenceMatcher(None, old.split(), new.split()).ratio()
