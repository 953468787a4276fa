from django.urls import reverse

from criteria.versions import restore, save_version
from tests.factories import add


def older(client, item):
    page = client.get(reverse("responses", args=[item.pk]), {"show": "older"}).context["page"]
    return sorted(response.explanation for response in page)


def confirm(client, item, version, query=""):
    url = reverse("confirm_labels", args=[item.pk], query={"q": query})
    return client.post(url, {"version": version}, follow=True).text


def test_a_label_given_before_any_criteria_is_old_once_there_are_some(client, workspace):
    item = workspace.items.create(title="Rides", problem="How many?")
    add(item, "Early", "correct")
    assert older(client, item) == []
    save_version(item, criteria=["Says why"], edition=0, by=None)
    assert older(client, item) == ["Early"]


def test_restoring_a_version_makes_its_own_labels_current(client, item, owner):
    first = item.versions.get()
    add(item, "Under the first", "correct")
    save_version(item, criteria=["Stricter"], edition=1, by=None)
    add(item, "Under the second", "correct")
    restore(first, by=owner)
    assert older(client, item) == ["Under the second"]


def test_confirming_leaves_the_labels_that_the_search_hides(client, item):
    add(item, "I rounded", "correct")
    add(item, "I guessed", "incorrect")
    save_version(item, criteria=["Stricter"], edition=1, by=None)
    assert "Confirmed 1 label " in confirm(client, item, version=2, query="round")
    assert older(client, item) == ["I guessed"]


def test_labels_are_not_confirmed_under_criteria_that_nobody_was_shown(client, item):
    add(item, "I rounded", "correct")
    save_version(item, criteria=["Stricter"], edition=1, by=None)
    save_version(item, criteria=["Stricter still"], edition=2, by=None)
    assert "no label was confirmed" in confirm(client, item, version=2)
    assert older(client, item) == ["I rounded"]
