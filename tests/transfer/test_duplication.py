import pytest
from django.urls import reverse

from criteria.versions import save_version
from datasets.label_age import labelled_under_older_criteria
from datasets.sealing import sealable
from items.models import Item
from tests.factories import add, run_now


@pytest.fixture
def partly_tested(item, model):
    add(item, "In a run", "correct")
    run_now(item, model)
    add(item, "Fresh", "correct")
    return item


def duplicate(client, item, **fields):
    return client.post(reverse("duplicate_item", args=[item.pk]), fields)


def the_copy():
    return Item.objects.get(title="Rides (copy)")


def test_duplicating_asks_before_it_takes_anything_from_the_original(client, partly_tested):
    assert "1 response has never been in a run" in duplicate(client, partly_tested).text
    assert (Item.objects.count(), sealable(partly_tested).count()) == (1, 1)


def test_responses_left_out_of_the_copy_can_still_be_sealed(client, partly_tested):
    duplicate(client, partly_tested, untested="leave")
    assert the_copy().responses.get().explanation == "In a run"
    assert sealable(partly_tested).get().explanation == "Fresh"


def test_responses_in_both_items_can_be_sealed_in_neither(client, partly_tested):
    duplicate(client, partly_tested, untested="copy")
    assert the_copy().responses.count() == 2
    assert not sealable(partly_tested) and not sealable(the_copy())


def test_an_old_label_is_still_old_in_the_copy(client, item):
    add(item, "Old", "correct")
    save_version(item, criteria=["Stricter"], edition=1, by=None)
    add(item, "New", "correct")
    duplicate(client, item, untested="copy")
    assert labelled_under_older_criteria(the_copy()).get().explanation == "Old"
