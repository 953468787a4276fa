from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from cdp.ui.diff import Piece, word_diff


class Change(NamedTuple):
    heading: str
    pieces: list[Piece]


def changes(old: list[str], new: list[str], old_guidance: str, new_guidance: str) -> list[Change]:
    """Unchanged criteria are matched first, so that removing one does not make the rest look rewritten."""
    rows = []
    for _, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        for offset, (before, after) in enumerate(zip_longest(old[i:j], new[k:m], fillvalue="")):
            rows.append(
                Change(f"Criterion {k + offset + 1}" if after else "Removed", word_diff(before, after))
            )
    if old_guidance or new_guidance:
        rows.append(Change("Guidance", word_diff(old_guidance, new_guidance)))
    return rows
