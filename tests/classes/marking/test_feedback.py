from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.classes.assignments import change_assignment, close_assignment
from cdp.classes.marking.feedback import release_feedback, withdraw_feedback
from cdp.classes.marking.overrides import override
from cdp.refusal import Refusal
from tests.classes.factories import do_work, make_class
from tests.factories import CRITERIA


def feedback_for(pupil, assignment):
    """What someone sees who enters this pupil's code, and then asks for the assignment's feedback."""
    device = Client()
    device.post(reverse("pupil_home"), {"code": pupil.code})
    return device.get(reverse("pupil_feedback", args=[assignment.token]), follow=True).text


@pytest.fixture
def released(assignment, teacher, work):
    close_assignment(assignment, by=teacher)
    release_feedback(assignment, by=teacher)


def test_no_criterion_is_shown_until_it_is_closed_and_released(assignment, teacher, pupils, work):
    with pytest.raises(Refusal, match="close the assignment first"):
        release_feedback(assignment, by=teacher)
    assert CRITERIA[0] not in feedback_for(pupils[0], assignment)

    close_assignment(assignment, by=teacher)
    assert CRITERIA[0] not in feedback_for(pupils[0], assignment)


def test_a_pupil_sees_their_own_marks_with_overrides_and_no_reasons(
    assignment, teacher, pupils, work, released
):
    assert "1 of 2" in feedback_for(pupils[0], assignment)
    override(work, 2, met=True, by=teacher)

    page = feedback_for(pupils[0], assignment)

    assert "2 of 2" in page and CRITERIA[1] in page and "Because." not in page


def test_the_list_of_items_leads_to_it(assignment, pupils, released):
    page = Client().post(assignment.pupils_url, {"code": pupils[0].code}, follow=True).text
    assert reverse("pupil_feedback", args=[assignment.token]) in page


def test_nobody_else_sees_a_criterion(workspace, assignment, teacher, pupils, first, released):
    do_work(pupils[1], first, ("Hm", None))
    stranger = make_class(workspace, teacher, names=["Dov"], name="9C").pupils.get()

    for pupil in (pupils[1], pupils[2], stranger):
        page = feedback_for(pupil, assignment)
        assert CRITERIA[0] not in page and "Ada" not in page and "0 of 2" not in page


def test_withdrawing_hides_it(assignment, teacher, pupils, released):
    withdraw_feedback(assignment, by=teacher)
    assert CRITERIA[0] not in feedback_for(pupils[0], assignment)


def test_reopening_hides_it_until_it_is_released_again(assignment, teacher, pupils, released):
    later = timezone.now() + timedelta(days=1)
    change_assignment(assignment, title="", closes_at=later, time_zone="UTC", by=teacher)
    assert CRITERIA[0] not in feedback_for(pupils[0], assignment)

    close_assignment(assignment, by=teacher)
    assert CRITERIA[0] not in feedback_for(pupils[0], assignment)
