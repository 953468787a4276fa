"""What a heading says about its column, and which row of a sheet holds the headings."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from datasets.sheets.cells import MAX_HEADING_ROWS, Row
from datasets.sheets.labels import is_label_word, is_score

ANSWER, EXPLANATION, LABEL = ROLES = ("initial_answer", "explanation", "label")
# "Response" heads the explanation in one sheet and the answer in the next.
RESPONSE = "response"
# Names, times, answer keys and the like: never part of a response.
OTHER = "other"

_STUDENT = r"(?:(?:student|pupil|learner|your|their)s?)?"
_MARKER = r"(?:(?:human|teacher|true|gold|groundtruth|expert|my)s?)?"
_NAMES = {
    ANSWER: re.compile(rf"{_STUDENT}(?:initial|first|original)?(?:answers?|ans)|(?:initial|first)response"),
    EXPLANATION: re.compile(
        rf"{_STUDENT}(?:explanations?|reasoning|justification|explain(?:your(?:thinking|reasoning|answer))?)"
    ),
    LABEL: re.compile(rf"{_MARKER}labels?|groundtruth|gold(?:standard)?|correctness"),
    RESPONSE: re.compile(rf"{_STUDENT}(?:responses?(?:text)?|text)"),
}
# Tried in order, since "Explain your answer" and "Correct answer" are not the student's answer.
_MENTIONS = [
    (role, re.compile(rf"\b(?:{words})\b"))
    for role, words in (
        (
            OTHER,
            r"(?:correct|right|expected|reference|model|sample) (?:answer|response|explanation)$|answer key"
            r"|^(?:feedback|points) \w+ \w+|feedback$|(?:response|answer) (?:id|type|time)$|^criteri\w+"
            r"|^(?:model|ai|predicted|scorer)|^(?:follow ?up|reply) \d+$|label\w* (?:by|at|on)$",
        ),
        (LABEL, r"(?:score|label|grade|rating)$"),
        (EXPLANATION, r"expla\w+|reason\w*|justif\w+|thinking|workings?|work$|why|how (?:do|did) you"),
        (ANSWER, r"answers?|solution"),
        # "How many are in the class?" is the problem itself, whatever words it happens to use.
        ("", r"how|what|which|find|solve|calculate"),
        (
            LABEL,
            r"labels?|scores?|grade(?! level)|marks?|rating|verdict|judge?ment|truth|correct|result|points",
        ),
        (OTHER, r"(?:user|sur|first|last)?name|id|e ?mail|date|time(?:stamp)?"),
        (RESPONSE, r"responses?"),
        (
            OTHER,
            r"^(?:student|pupil|learner|teacher|question|problem|item|no|number|row|index)$|class|section"
            r"|period|group|school|submitted|attempt|notes?|comments?|remarks?|origin|source|domain|rater|human"
            r"|status|progress|duration|finished|ip address|sealed|verified|complete|apostrophes added",
        ),
    )
]
_MARKUP = re.compile(r"</?[a-z][^<>]*>|&\w+;")
_FIRST_PERSON = re.compile(r"\bI [a-z]|\b[Mm]y answer is\b")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")


class Reading(NamedTuple):
    """`role` is "" for a heading that says nothing. `exact` is a name for the role, not a mention of it."""

    role: str
    exact: bool = False


@lru_cache(maxsize=4096)
def _words(heading: str) -> str:
    text = _WORD_BREAK.sub(" ", _MARKUP.sub(" ", unicodedata.normalize("NFKC", heading)))
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def words(heading: str) -> str:
    """The heading without its case, punctuation or HTML."""
    return _words(heading[:1000])


def read_heading(heading: str) -> Reading:
    text = words(heading)
    for role, name in _NAMES.items():
        if name.fullmatch(text.replace(" ", "")):
            return Reading(role, exact=True)
    return Reading(next((role for role, mention in _MENTIONS if mention.search(text)), ""))


def heading_score(cells: Sequence[str]) -> int:
    """How surely these cells are headings; 0 if they may as well be a title or a response."""
    filled = [cell for cell in cells if cell.strip()]
    readings = {reading for reading in map(read_heading, filled) if reading.role}
    exact = {reading.role for reading in readings if reading.exact}
    mentioned = {reading.role for reading in readings}
    if not exact and (len(mentioned) < 2 or any(map(is_label_word, filled))):
        return 0
    return 2 * len(exact) + len(mentioned)


def names_a_role(cells: Sequence[str]) -> bool:
    return any(read_heading(cell).exact for cell in cells)


def find_heading_row(rows: Sequence[Row]) -> Row | None:
    candidates, widest, widest_title = [], 0, 0
    for row in rows[:MAX_HEADING_ROWS]:
        width = sum(bool(cell.strip()) for cell in row.cells)
        # A student may mention "answer" and "why" too, but under a row as wide: headings, marks or a title.
        is_spoken = width <= widest_title and any(map(_FIRST_PERSON.search, row.cells))
        if (width > widest and not is_spoken) or names_a_role(row.cells):
            candidates.append(row)
        if heading_score(row.cells) or any(is_label_word(cell) or is_score(cell) for cell in row.cells):
            widest = max(widest, width)
        widest_title = max(widest_title, width)
    best = max(candidates, key=lambda row: heading_score(row.cells), default=None)
    return best if best and heading_score(best.cells) else None


def is_survey_subheading(row: Row, heading_row: Row) -> bool:
    """True for the further heading rows that survey tools put next to the main one."""
    filled = [cell for cell in row.cells if cell.strip()]
    restated = [
        cell
        for cell, heading in zip(row.cells, heading_row.cells, strict=False)
        if words(cell).replace(" ", "") == words(heading).replace(" ", "")
        and read_heading(heading).role == OTHER
    ]
    return (
        len(restated) >= 2
        or sum(cell.startswith('{"ImportId"') for cell in filled) >= 2
        or {words(cell) for cell in filled} - {"response"} == {"open ended response"}
    )
