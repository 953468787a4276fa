"""A pupil who is set a Spanish item meets no English on the way in or out."""

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.classes.assignments import close_assignment
from cdp.classes.models import SchoolClass
from tests.classes.factories import approved_item, assign
from tests.classes.steps import enter, explain, give_answer, item_url


@pytest.fixture
def spanish_item(workspace, model, owner):
    return approved_item(workspace, model, owner, title="Vueltas", language="es")


@pytest.fixture
def ada(school_class):
    return school_class.pupils.first()


def test_nobody_is_told_to_close_the_page_with_problems_to_go(school_class, spanish_item, items, ada):
    assignment = assign(school_class, [spanish_item, *items])
    device, url = enter(assignment, ada), item_url(assignment, ada)
    give_answer(device, url)
    ending = explain(device, url, "whole, over").text
    assert "Siguiente problema" in ending and "terminaste" not in ending


def test_a_late_turn_is_met_in_its_own_items_language(school_class, spanish_item, items, ada, teacher):
    assignment = assign(school_class, [items[0], spanish_item])
    device, url = enter(assignment, ada), item_url(assignment, ada, 2)
    give_answer(device, url)
    close_assignment(assignment, by=teacher)
    page = device.post(url, {"number": 1, "text": "mi papá me pega"}).text
    assert "ya se cerró" in page and "persona adulta de confianza" in page


def test_leaving_the_list_of_assignments_asks_for_a_code_in_spanish(school_class, spanish_item, ada):
    device = enter(assign(school_class, [spanish_item]), ada)
    assert 'name="language" value="es"' in device.get(reverse("pupil_home")).text
    assert "Tu código" in device.post(reverse("pupil_leave"), {"language": "es"}, follow=True).text


def test_an_archived_classes_link_says_so_in_spanish(school_class, spanish_item):
    assignment = assign(school_class, [spanish_item])
    SchoolClass.objects.update(archived_at=timezone.now())
    assert "Este enlace venció" in Client().get(assignment.pupils_url).text


def test_a_title_left_blank_is_the_date_in_spanish(school_class, spanish_item):
    assert " de " in assign(school_class, [spanish_item], title="").title
