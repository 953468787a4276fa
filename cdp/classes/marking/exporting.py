"""Marks as a sheet with a row for each pupil. Work with no mark is never a 0, in a cell or in a total."""

import csv
import io
from collections import Counter

from django.http import Http404, HttpResponse

from cdp.classes.marking.markbook import Markbook, PupilRow
from cdp.classes.marking.marks import WorkState
from cdp.classes.models import Assignment
from cdp.refusal import Refusal
from cdp.ui.downloads import download
from datasets.sheets.apostrophes import Cell, add_apostrophes
from datasets.sheets.export import to_csv, to_xlsx

Sheet = list[list[Cell]]

# Moodle reads this as "no grade", in a new grade item too.
MOODLE_NO_GRADE = "-"


def marks_download(markbook: Markbook, form: str) -> HttpResponse:
    assignment = markbook.assignment
    name = f"{assignment.school_class} {assignment} marks"
    match form:
        case "csv":
            return download(to_csv(*_spreadsheet(markbook)), name, "csv")
        case "xlsx":
            return download(to_xlsx(*_spreadsheet(markbook)), name, "xlsx")
        case "canvas":
            return download(_plain_csv(_canvas(markbook)), f"{name} for Canvas", "csv")
        case "moodle":
            return download(_plain_csv(_moodle(markbook)), f"{name} for Moodle", "csv")
    raise Http404


def _spreadsheet(markbook: Markbook) -> tuple[list[str], Sheet]:
    items = markbook.items
    headings = ["Pupil", "ID", f"Total (out of {markbook.out_of})"]
    headings += [f"Item {item.number}: {item.title} (out of {len(item.criteria)})" for item in items]
    headings += ["Notes"]
    headings += [
        f"Item {item.number}, criterion {number}: {criterion}"
        for item in items
        for number, criterion in enumerate(item.criteria, 1)
    ]
    rows: Sheet = [
        [row.pupil.name, row.pupil.reference, row.total, *_points(row), _notes(row), *_criteria_met(row)]
        for row in markbook.rows
    ]
    return headings, rows


def _canvas(markbook: Markbook) -> Sheet:
    """Canvas tries each id in turn, and then the name. Each column is an assignment, so there is no total."""
    _refuse_shared_ids(markbook)
    items, title = markbook.items, _own_title(markbook.assignment)
    titles = [f"{title}, item {item.number}" for item in items]
    sheet: Sheet = [
        add_apostrophes(["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *titles]),
        ["Points Possible", "", "", "", "", *(len(item.criteria) for item in items)],
    ]
    for row in markbook.rows:
        pupil = row.pupil
        sheet.append(add_apostrophes([pupil.name, "", pupil.reference, pupil.reference, "", *_points(row)]))
    return sheet


def _moodle(markbook: Markbook) -> Sheet:
    # Moodle would give the marks of a row with no id to the pupil in the row above.
    if lacking := sum(not row.pupil.reference for row in markbook.rows):
        advice = "Paste the register again with that column, or change each pupil."
        raise Refusal(f"Moodle needs each pupil's id or email: {lacking} to go. {advice}", "no_id")
    _refuse_shared_ids(markbook)

    title = _own_title(markbook.assignment)
    titles = [f"{title}, item {item.number} (out of {len(item.criteria)})" for item in markbook.items]
    total = f"{title}, total (out of {markbook.out_of})"
    sheet: Sheet = [add_apostrophes(["ID or email", "Pupil", total, *titles])]
    for row in markbook.rows:
        grades: list[Cell] = [
            MOODLE_NO_GRADE if each is None else each for each in (row.total, *_points(row))
        ]
        sheet.append([*add_apostrophes([row.pupil.reference, row.pupil.name]), *grades])
    return sheet


def _plain_csv(sheet: Sheet) -> bytes:
    """With no byte-order mark and no column of our own, which a gradebook would take for an assignment."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(sheet)
    return text.getvalue().encode()


def _refuse_shared_ids(markbook: Markbook) -> None:
    """A gradebook would give one pupil the other's marks."""
    uses = Counter(row.pupil.reference.casefold() for row in markbook.rows if row.pupil.reference)
    if sharing := sum(count for count in uses.values() if count > 1):
        message = f"{sharing} pupils share an id or email, which would mix up their marks. Change theirs."
        raise Refusal(message, "shared_id")


def _own_title(assignment: Assignment) -> str:
    """Canvas matches columns by name, so a second "Homework" would replace the first one's marks."""
    earlier = assignment.school_class.assignments.filter(title=assignment.title, pk__lt=assignment.pk).count()
    return f"{assignment} ({earlier + 1})" if earlier else assignment.title


def _points(row: PupilRow) -> list[Cell]:
    return [mark.points for mark in row.marks]


def _criteria_met(row: PupilRow) -> list[Cell]:
    met = [each for mark in row.marks for each in mark.met or [None] * len(mark.item.criteria)]
    return [None if each is None else int(each) for each in met]


def _notes(row: PupilRow) -> str:
    """Why a mark is missing or may change, and which a teacher changed. Flags stay out of gradebooks."""
    if not row.has_started:
        return WorkState.NOT_STARTED.value

    notes = []
    for mark in row.marks:
        if mark.state != WorkState.FINISHED:
            notes.append(f"Item {mark.item.number} {mark.state.lower()}")
        if mark.overridden:
            notes.append(f"Item {mark.item.number} changed by a teacher")
    return "; ".join(notes)
