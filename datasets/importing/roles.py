"""Which column holds which part of a response: taken where it is unmistakable, and otherwise offered."""

from collections.abc import Mapping
from typing import NamedTuple

from datasets.importing import headings
from datasets.importing.headings import ANSWER, EXPLANATION, LABEL, OTHER, RESPONSE, HeadingRole
from datasets.importing.labels import is_label_word


class ColumnEvidence(NamedTuple):
    """A column's clearest heading, what that says, and the column's first few values."""

    position: int
    heading: str
    reading: HeadingRole
    values: list[str]


class Claim(NamedTuple):
    """The columns that may hold a part, likeliest first. None at all means that the sheet lacks it."""

    columns: list[ColumnEvidence]
    is_sure: bool = False


def claims(columns: list[ColumnEvidence], chosen: Mapping[str, int | None]) -> dict[str, Claim]:
    """Each part's claim, given the columns that the creator has already `chosen` for some."""
    found = {
        role: Claim([column for column in columns if column.position == position], is_sure=True)
        for role, position in chosen.items()
    }

    def free() -> list[ColumnEvidence]:
        taken = {claim.columns[0].position for claim in found.values() if claim.is_sure and claim.columns}
        return [column for column in columns if column.position not in taken]

    if EXPLANATION not in found:
        found[EXPLANATION] = _explanation(free())
    if LABEL not in found:
        found[LABEL] = _label(free(), found[EXPLANATION])
    if ANSWER not in found:
        found[ANSWER] = _answer(free(), found[EXPLANATION], found[LABEL])
    return found


def _explanation(columns: list[ColumnEvidence]) -> Claim:
    headed = _headed(columns, EXPLANATION) or _headed(columns, RESPONSE)
    if len(headed) == 1 and _may_be_the_markers(headed[0], columns):
        return Claim(_headed(columns, ANSWER) + _headed(columns, RESPONSE) + headed)
    if headed:
        is_clear = headed[0].reading.role == RESPONSE or headings.asks_for(EXPLANATION, headed[0].heading)
        return Claim(headed, is_sure=len(headed) == 1 and is_clear)

    unknown = [column for column in _open(columns) if not column.reading.role]
    texts = [column for column in unknown if not _is_worded(column)]
    if len(texts) == 1 and len(unknown) > 1 and not any(column.heading for column in columns):
        return Claim(texts, is_sure=True)
    return Claim(sorted(texts + _headed(columns, ANSWER), key=_usual_length, reverse=True))


def _may_be_the_markers(reasons: ColumnEvidence, columns: list[ColumnEvidence]) -> bool:
    """True for reasons that do not say whose they are, where they could be the reasons for a mark."""
    marks = [column for column in columns if column.reading.role == LABEL and column.values]
    scores = [column for column in marks if not column.reading.exact and not _is_worded(column)]
    before = next((column for column in marks if column.position + 1 == reasons.position), None)
    match headings.words(reasons.heading):
        case "reasoning" | "justification":
            return bool(scores or before)
        case "explanation":
            return bool(before and before in scores and headings.names_a_score(before.heading))
    return False


def _label(columns: list[ColumnEvidence], explanation: Claim) -> Claim:
    if named := [column for column in columns if column.reading == (LABEL, True)]:
        return Claim(named, is_sure=len(named) == 1)

    possible = [column for column in columns if _may_be_labels(column)]
    # A quiz puts each question's own points straight after it, and its totals elsewhere.
    beside = explanation.columns[0].position if explanation.columns else 0
    possible.sort(key=lambda column: (column.position < beside, abs(column.position - beside)))

    # "Score" over words is a label. Over numbers it may be a quiz's total, unless the sheet is no quiz's.
    worded = [column for column in possible if _is_worded(column)]
    if len(worded) == 1 and (headings.names_a_score(worded[0].heading) or not worded[0].heading):
        return Claim(worded, is_sure=True)
    is_plain = all(
        column.reading.exact and not headings.says_you(column.heading) for column in explanation.columns
    )
    return Claim(
        possible, is_sure=is_plain and len(possible) == 1 and headings.names_a_score(possible[0].heading)
    )


def _answer(columns: list[ColumnEvidence], explanation: Claim, label: Claim) -> Claim:
    if headed := _headed(columns, ANSWER) or _headed(columns, RESPONSE):
        is_clear = headed[0].reading.role == RESPONSE or headings.asks_for(ANSWER, headed[0].heading)
        # Where a sheet has one column of the student's words, "answer" heads the explanation.
        may_explain = headed[0] in explanation.columns[:1]
        if may_explain and len(explanation.columns) == 1:
            return Claim([])
        return Claim(headed, is_sure=len(headed) == 1 and is_clear and not may_explain)

    return Claim(
        [
            column
            for column in _open(columns)
            if not (column.reading.exact or (column.reading.role == LABEL and column in label.columns))
            and not (_is_worded(column) or _counts_rows(column) or _repeats_the_problem(column))
        ]
    )


def _headed(columns: list[ColumnEvidence], role: str) -> list[ColumnEvidence]:
    """The columns named for the role, or else the filled ones whose headings mention it."""
    named = [column for column in columns if column.reading == (role, True)]
    return named or [column for column in columns if column.reading.role == role and column.values]


def _open(columns: list[ColumnEvidence]) -> list[ColumnEvidence]:
    """The filled columns that their headings do not rule out."""
    return [column for column in columns if column.values and column.reading.role != OTHER]


def _is_worded(column: ColumnEvidence) -> bool:
    return sum(map(is_label_word, column.values)) * 2 > len(column.values)


def _may_be_labels(column: ColumnEvidence) -> bool:
    if not column.values or headings.questions_student(column.heading):
        return False
    if _is_worded(column) or column.reading.role:
        return _is_worded(column) or column.reading.role == LABEL
    distinct = set(column.values)
    return len(distinct) <= 6 and max(map(len, distinct)) <= 20 and not _counts_rows(column)


def _counts_rows(column: ColumnEvidence) -> bool:
    numbers = [str(number) for number in range(len(column.values) + 1)]
    return len(column.values) > 4 and column.values in (numbers[:-1], numbers[1:])


def _repeats_the_problem(column: ColumnEvidence) -> bool:
    return len(column.values) > 1 and len(set(column.values)) == 1 and _usual_length(column) > 20


def _usual_length(column: ColumnEvidence) -> float:
    return sum(map(len, column.values)) / max(len(column.values), 1)
