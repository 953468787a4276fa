"""How a workbook's sheet looks on the screen, where calamine's bare values would mislead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

Place = tuple[int, int]
# A stretch of text, after "super" or "sub" for where it sits on the line, "struck" if crossed out, or "".
Run = tuple[str, str]

_SHIFTABLE = "0123456789+-−=()nx "
_SHIFTED = {
    "super": str.maketrans(_SHIFTABLE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿˣ "),
    "sub": str.maketrans(_SHIFTABLE, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙₓ "),
}
_SIGNS = {"super": "^", "sub": "_"}
# Spreadsheets raise the end of "1st" by themselves, and the rest are raised already.
_NO_POWERS = ("st", "nd", "rd", "th", "°", "²", "³")


@dataclass
class Appearance:
    """What a sheet shows beyond its cells' values. Rows and columns count from 0."""

    number_formats: dict[Place, str] = field(default_factory=dict)
    formulas: dict[Place, str] = field(default_factory=dict)
    # The whole text of each cell that is not to be read from its value.
    texts: dict[Place, str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    # The last row of each merged cell, by the place that holds its value.
    merged_to: dict[Place, int] = field(default_factory=dict)


def fill_merged(grid: Iterable[list[str]], merged_to: dict[Place, int]) -> Iterator[list[str]]:
    """Gives a merged cell's text to each row that it reaches. A row with nothing of its own stays empty."""
    # By column: the text, and the last row that it reaches.
    reaching: dict[int, tuple[str, int]] = {}
    for row, cells in enumerate(grid):
        if any(cells):
            reaching = {column: merged for column, merged in reaching.items() if merged[1] >= row}
            for column, text in enumerate(cells):
                if (row, column) in merged_to:
                    reaching[column] = (text, merged_to[row, column])
                elif column in reaching and not text:
                    cells[column] = reaching[column][0]
        yield cells


def text_with_powers(runs: list[Run]) -> str:
    """The text with its raised, lowered and crossed-out parts kept so: 10², ~~8~~7. Empty if it has none."""
    if not any(shift for shift, _ in runs):
        return ""
    return "".join(_shifted(shift, text) for shift, text in runs)


def _shifted(shift: str, text: str) -> str:
    if shift == "struck":
        return f"~~{text}~~" if text else ""
    if not shift or text.strip() in _NO_POWERS:
        return text
    if set(text) <= set(_SHIFTABLE):
        return text.translate(_SHIFTED[shift])
    return f"{_SIGNS[shift]}({text})"
