"""What a heading suggests that an optional column holds, and whose it is."""

import re
from collections.abc import Sequence

from datasets.columns.choices import CREDIT, CRITERION_NUMBERS, GROUP, OWN_ID, PACKED, RATER
from datasets.columns.ticks import unpack
from datasets.importing.headings import words

# How our own exports head these columns.
ID_HEADING = "response_id"
CREDIT_HEADING = "label_credit"
RATER_PREFIX = "rater: "
GROUP_PREFIX = "group: "
BY = "by "

_OWN_ID = re.compile(r"(?:response|answer|submission|record|row|own|external|unique|u)? ?id")
_PERSON = r"(?:human|rater|marker|annotator|grader|coder|teacher|reviewer|expert)"
_RATER = re.compile(
    rf"\b(?:{_PERSON}(?: label| score)?|label|r) (?:\d+|[a-e])\b|\b(?:first|second|third) {_PERSON}\b"
)
_ABOUT_A_RATER = re.compile(r"\b(?:id|name|comments?|notes?|date|time)\b")
_CRITERION = re.compile(r"(?<![a-z])(?:criterion|criteria|crit|c)[\W_]*(\d)(?!\d)", re.IGNORECASE)
_CRITERIA = re.compile(r"criteri(?:on|a)|rubric", re.IGNORECASE)
_GROUP = re.compile(
    r"\b(?:language|gender|sex|ethnicity|race|ell|eal|english learner|iep|sen|disability|free school meals"
    r"|fsm|(?:sub)?group|school|class|cohort|grade level)\b"
)
_MOST_WORDS_IN_A_NAME = 4


def suggested_role(heading: str, samples: Sequence[str]) -> str:
    """One of OPTIONAL_ROLES, or "" if the heading and the first values suggest none."""
    plain = words(heading)
    if heading.startswith(RATER_PREFIX):
        return RATER
    if heading.startswith(GROUP_PREFIX):
        return GROUP
    if plain == words(CREDIT_HEADING):
        return CREDIT
    if _OWN_ID.fullmatch(plain):
        return OWN_ID

    if role := _criterion_role(heading, samples):
        return role
    if len(plain.split()) > _MOST_WORDS_IN_A_NAME:
        return ""
    if _RATER.search(plain) and not _ABOUT_A_RATER.search(plain):
        return RATER
    return GROUP if _GROUP.search(plain) else ""


def _criterion_role(heading: str, samples: Sequence[str]) -> str:
    numbered = _CRITERION.search(heading)
    mentioned = numbered or _CRITERIA.search(heading) or _RATER.search(words(heading))
    if not mentioned:
        return ""

    lengths = [len(ticks) for ticks in map(unpack, samples) if ticks]
    is_ticked = len(lengths) * 2 > len(samples)
    if is_ticked and sum(length > 1 for length in lengths) * 2 > len(lengths):
        return PACKED
    if numbered and f"criterion_{numbered[1]}" in CRITERION_NUMBERS:
        return f"criterion_{numbered[1]}"
    return PACKED if is_ticked and _CRITERIA.search(heading) else ""


def criterion_rater(heading: str, role: str, *, is_alone: bool) -> str:
    """Whose labels a criterion's column holds. A column that is alone and names nobody holds settled ones."""
    pattern = _CRITERIA if role == PACKED else _CRITERION
    rest = pattern.sub("", heading, count=1).strip()
    if rest.startswith(BY):
        return rest.removeprefix(BY)

    rest = rest.strip(" _-:.()[]")
    if is_alone and not _RATER.search(words(rest)):
        return ""
    return rest
