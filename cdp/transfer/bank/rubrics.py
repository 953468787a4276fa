"""From a rubric in one cell to criteria, all of which are required, and notes, which are not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from typing import NamedTuple

_BULLET = re.compile(
    r"(?:(?P<sign>[•●▪■‣·◦○]\s*|[-–—*+o]\s+)|\(?(?:(?P<number>\d{1,2})|(?P<letter>[a-hA-H]|[ivx]{1,4}))[.)]\s+)"
    r"(?=\S)"
)
_CARRIES_ON = re.compile(r"(?:OR|or|Or)\b")
_NOTE = re.compile(
    r"^(?:(?:scoring |marking )?notes?\s*:|note that\b|n\.?b\b|e\.g\.|(?:for )?examples?\s*[:,]|optional\b"
    r"|(?:also )?(?:accept|allow|condone|ignore)\b|(?:do not|don['’]t) (?:accept|allow|deduct|penali[sz]e)\b)"
    # Only at the very start, since "Gives the total, but need not simplify it" still requires something.
    r"|^(?:the )?(?:\w+ ){1,2}(?:(?:does|do) not (?:have|need) to|need not|(?:is|are) not required)\b",
    re.IGNORECASE,
)
_OFFERS_A_CHOICE = re.compile(
    r"\b(?:any|either|at least|(?:one|two|three|four|\d)(?: or more)? of)\b", re.IGNORECASE
)
_LEVEL = re.compile(
    r"(?:(?:score|level) (?:of )?(\d)|(\d) (?:points?|pts?|marks?))\s*[:=–—-]\s*(?=\S)", re.IGNORECASE
)


class SplitRubric(NamedTuple):
    criteria: list[str]
    notes: list[str]


@dataclass
class _Point:
    """A bullet or a plain line, with the lines that belong to it."""

    indent: int
    # How it is marked, or "" for a plain line.
    style: str
    first_line: str
    rest: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return f"{self.first_line}\n{dedent(chr(10).join(self.rest))}".strip()

    @property
    def leads_in(self) -> bool:
        return not self.style and self.first_line.endswith(":")

    def takes(self, indent: int, style: str, line: str) -> bool:
        """Whether the line after it is part of it."""
        if self.leads_in:
            # As criteria of their own, alternatives would all be required. A note's list is a note too.
            keeps_its_list = _OFFERS_A_CHOICE.search(self.first_line) or _NOTE.search(self.first_line)
            return bool(keeps_its_list and (style or indent > self.indent or line[0].islower()))
        if indent > self.indent or _CARRIES_ON.match(_BULLET.sub("", line, count=1) if style else line):
            return True
        if "".join([self.first_line, *self.rest]).rstrip().endswith(" OR") or self.rest[-1:] == ["OR"]:
            return True
        if style:
            return bool(self.style) and style != self.style
        return bool(self.style) and line[0].islower()


def split_rubric(text: str) -> SplitRubric:
    """Makes a criterion of each bullet, or of each line if there are none. Nested bullets stay in theirs."""
    points = _points(text)
    if scale := _as_scale(points):
        return scale

    rubric = SplitRubric([], [])
    for point in points:
        is_heading = point.leads_in and not point.rest
        (rubric.notes if is_heading or _NOTE.search(point.first_line) else rubric.criteria).append(point.text)
    return rubric if rubric.criteria else SplitRubric(rubric.notes, [])


def as_bullets(criteria: Sequence[str]) -> str:
    """The criteria in a form that a person can edit, and that `from_bullets` reads back."""
    return "\n".join("- " + criterion.replace("\n", "\n  ") for criterion in criteria)


def from_bullets(text: str) -> list[str]:
    """Reads a person's correction, guessing nothing: each line that is not indented starts a criterion."""
    criteria = []
    for block in re.split(r"\n(?=\S)", text.strip()):
        first_line, _, rest = re.sub(r"^[-•*](?: +|$)", "", block).partition("\n")
        criteria.append(f"{first_line}\n{dedent(rest)}".strip())
    return [criterion for criterion in criteria if criterion]


def _points(text: str) -> list[_Point]:
    # Pasting from a document can leave all the bullets on one line.
    if "\n" not in text and text.startswith("•"):
        text = text.replace(" •", "\n•")

    points: list[_Point] = []
    for whole_line in text.expandtabs(4).replace("\xa0", " ").splitlines():
        line = whole_line.strip()
        if not line:
            continue
        indent = len(whole_line) - len(whole_line.lstrip())
        bullet = _BULLET.match(line)
        style = (bullet["sign"] or "").strip() or str(bullet.lastgroup) if bullet else ""

        if points and points[-1].takes(indent, style, line):
            points[-1].rest.append(whole_line.rstrip())
        else:
            points.append(_Point(indent, style, line[bullet.end() :] if bullet else line))
    return points


def _as_scale(points: list[_Point]) -> SplitRubric | None:
    """Where the points are the levels of a scale that goes down to 0, only the top level is required."""
    matches = [(_LEVEL.match(point.text), point) for point in points]
    levels = {int(match[1] or match[2]): (match, point) for match, point in matches if match}
    if 0 not in levels or len(levels) < 2:
        return None
    match, top = levels[max(levels)]
    return SplitRubric([top.text[match.end() :]], [point.text for point in points if point is not top])
