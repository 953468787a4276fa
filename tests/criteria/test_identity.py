from importlib import import_module
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.db import connection
from django.urls import reverse

from cdp.refusal import Refusal
from criteria.identity import CriterionHistory
from criteria.models import Version
from criteria.versions import current_version, restore, save_version
from tests.factories import CRITERIA, add, make_item

WHOLE, OVER = CRITERIA
SHARPER = WHOLE + " Only saying that they rounded does not count."
OTHER_WORDS = "Explains why part of a turn cannot be bought."


def ids_through(*versions):
    history = CriterionHistory()
    return [history.add(criteria) for criteria in versions][1:]


def test_an_id_follows_its_criterion():
    assert ids_through(CRITERIA, [OVER, WHOLE], [SHARPER], [OVER.upper(), SHARPER]) == [[2, 1], [1], [2, 1]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (WHOLE, OVER),
        ("Finds the area of the rectangle.", "Finds the perimeter of the rectangle."),
        ("The student should mention energy.", "The student should mention friction."),
        ("Says why", "Says how"),
    ],
)
def test_a_different_idea_in_the_same_place_is_a_new_criterion(old, new):
    assert ids_through([old], [new]) == [[2]]


def test_no_id_is_used_twice():
    assert ids_through(CRITERIA, [WHOLE], [WHOLE, OTHER_WORDS], [WHOLE, WHOLE]) == [[1], [1, 3], [1, 4]]


def test_restoring_brings_back_the_versions_own_ids(item, owner):
    save_version(item, criteria=[OVER, WHOLE], criterion_ids=[None, None], edition=1, by=None)
    assert restore(item.versions.get(number=1), by=owner).criterion_ids == [1, 2]


@pytest.mark.parametrize("ids", [[1], [1, 1], [1, 3], [0, 1]])
def test_ids_that_cannot_be_are_refused(item, ids):
    with pytest.raises(Refusal):
        save_version(item, criteria=[OVER, WHOLE], criterion_ids=ids, edition=1, by=None)


def test_stored_versions_are_numbered_on_upgrading(workspace, item):
    item.versions.create(number=2, criteria=[OTHER_WORDS, SHARPER])
    item.versions.create(number=3, criteria=[OVER])
    other = make_item(workspace, criteria=[OVER])
    Version.objects.update(criterion_ids=[])

    upgrade = import_module("criteria.migrations.0003_number_criteria")
    upgrade.number_criteria(apps, SimpleNamespace(connection=connection))
    assert [each.criterion_ids for each in item.versions.order_by("number")] == [[1, 2], [3, 1], [2]]
    assert other.versions.get().criterion_ids == [1]


@pytest.fixture
def edit(client, item):
    response = add(item, "Rides are whole", "partial")
    item.responses.filter(pk=response.pk).update(criterion_labels={"": {"1": True}}, sealed=True)

    def edit(*criteria, **more):
        boxes = {f"criterion_{number}": text for number, text in enumerate(criteria, 1)}
        return client.post(reverse("criteria", args=[item.pk]), boxes | {"edition": 1} | more)

    return edit


@pytest.mark.parametrize(
    ("criteria", "ids"), [([OVER, "", WHOLE], [2, 1]), ([OVER], [2]), ([WHOLE, OTHER_WORDS], [1, 3])]
)
def test_the_form_asks_nothing_where_no_labels_are_in_doubt(item, edit, criteria, ids):
    assert edit(*criteria).status_code == 302
    assert current_version(item).criterion_ids == ids


@pytest.mark.parametrize(
    ("text", "suggested", "answer", "ids"), [(OTHER_WORDS, "new", "1", [2, 1]), (SHARPER, "1", "new", [2, 3])]
)
def test_the_form_asks_whether_new_words_keep_the_labels(item, edit, text, suggested, answer, ids):
    page = BeautifulSoup(edit(OVER, text).text, "html.parser")
    assert page.select_one("[name=criterion_2_was][checked]")["value"] == suggested
    assert item.versions.count() == 1

    for _ in range(2):
        assert edit(OVER, text, criterion_2_was=answer).status_code == 302
    assert (current_version(item).number, current_version(item).criterion_ids) == (2, ids)


def test_two_criteria_cannot_share_one_set_of_labels(edit):
    page = edit(SHARPER, OTHER_WORDS, criterion_1_was="1", criterion_2_was="1")
    assert "cannot both keep the labels" in page.text
