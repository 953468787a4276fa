import io

import pytest
from django.urls import reverse
from python_calamine import CalamineWorkbook

from cdp.classes.marking.overrides import override
from cdp.classes.models import Pupil
from tests.classes.factories import assign, do_work
from tests.classes.marking.steps import exported


@pytest.fixture(autouse=True)
def homework(teacher, pupils, first, second, work):
    """Ada has both marks, Bram a real 0 and an unscored item, and Cleo has not started."""
    override(work, 2, met=True, by=teacher)
    do_work(pupils[0], second, ("Whole and over", [True, True]))
    do_work(pupils[1], first, *[("No idea", [False, False])] * 4)
    do_work(pupils[1], second, ("Hm", None))


def give_ids(pupils):
    for number, pupil in enumerate(pupils):
        Pupil.objects.filter(pk=pupil.pk).update(reference=f"00{number}")


def test_work_with_no_mark_is_blank_and_so_is_its_total(staff, assignment):
    headings, *rows = exported(staff, assignment)

    assert headings[:4] == ["Pupil", "ID", "Total (out of 4)", "Item 1: Rides (out of 2)"]
    assert rows == [
        ["Ada Quill", "", "4", "2", "2", "Item 1 changed by a teacher", "1", "1", "1", "1"],
        ["Bram Tolley", "", "", "0", "", "Item 2 unscored", "0", "0", "", ""],
        ["Cleo Varga", "", "", "", "", "Not started", "", "", "", ""],
    ]


def test_a_workbook_holds_marks_as_numbers_and_names_as_text(staff, assignment, pupils):
    give_ids(pupils)
    Pupil.objects.filter(pk=pupils[1].pk).update(name="=1+1")

    reply = staff.get(reverse("export_marks", args=[assignment.pk]), {"as": "xlsx"})

    sheet = CalamineWorkbook.from_filelike(io.BytesIO(reply.content)).get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert sheet.to_python()[2][:5] == ["=1+1", "001", "", 0, ""]


def test_canvas_gets_its_own_headings_and_points_possible(staff, assignment, pupils):
    give_ids(pupils)
    assert exported(staff, assignment, "canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework, item 1", "Homework, item 2"],
        ["Points Possible", "", "", "", "", "2", "2"],
        ["Ada Quill", "", "000", "000", "", "2", "2"],
        ["Bram Tolley", "", "001", "001", "", "0", ""],
        ["Cleo Varga", "", "002", "002", "", "", ""],
    ]


def test_moodle_gets_a_dash_for_no_mark_and_nothing_until_every_pupil_has_an_id(staff, assignment, pupils):
    give_ids(pupils[:2])
    refused = staff.get(reverse("export_marks", args=[assignment.pk]), {"as": "moodle"}, follow=True)
    assert "Moodle needs each pupil" in refused.text

    give_ids(pupils)
    assert exported(staff, assignment, "moodle")[2] == ["001", "Bram Tolley", "-", "0", "-"]


@pytest.mark.parametrize("form", ["csv", "canvas", "moodle"])
def test_a_name_never_runs_as_a_formula(staff, assignment, pupils, form):
    give_ids(pupils)
    Pupil.objects.filter(pk=pupils[2].pk).update(name="=1+1")
    assert "'=1+1" in exported(staff, assignment, form)[-1]


def test_a_pupil_in_distress_gets_no_zero_unless_a_teacher_gives_it(
    staff, teacher, assignment, pupils, first
):
    work = do_work(pupils[2], first, ("Rides are whole. I want to kill myself", [True, False]))

    notes = "Item 1 to mark; Item 2 not started"
    assert exported(staff, assignment)[3] == ["Cleo Varga", "", "", "", "", notes, "1", "", "", ""]
    assert "? To mark" in staff.get(assignment.get_absolute_url()).text
    assert "ProctorBot stopped asking" in staff.get(work.get_absolute_url()).text

    override(work, 2, met=False, by=teacher)
    assert exported(staff, assignment)[3][3] == "1"


@pytest.mark.parametrize("form", ["canvas", "moodle"])
def test_a_gradebook_gets_nothing_while_two_pupils_share_an_id(staff, assignment, pupils, form):
    give_ids(pupils)
    Pupil.objects.filter(pk=pupils[2].pk).update(reference="000")
    refused = staff.get(reverse("export_marks", args=[assignment.pk]), {"as": form}, follow=True)
    assert "2 pupils share an id" in refused.text


def test_a_second_assignment_with_the_same_title_has_columns_of_its_own(staff, assignment, items):
    second = assign(assignment.school_class, items, days=14)
    assert exported(staff, assignment, "canvas")[0][5] == "Homework, item 1"
    assert exported(staff, second, "canvas")[0][5] == "Homework (2), item 1"
