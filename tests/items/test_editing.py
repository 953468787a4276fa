"""Saving an item twice, from a stale page, or with a mistake in the form."""

import re

import pytest
from django.urls import reverse

from items.models import Figure, Item
from tests.items.test_items import edit, photo


def carried(page):
    return re.search(r'name="carried_figure" value="(.+?)"', page.text)[1]


@pytest.mark.parametrize("mistake", [{"edition": 0}, {"title": ""}, {"figure_description": ""}])
def test_a_new_figure_survives_a_form_that_is_shown_again(client, item, mistake):
    page = edit(client, item, **{"figure": photo(), "figure_description": "A line"} | mistake)
    page = edit(client, item, **{"carried_figure": carried(page), "figure_description": "A line"} | mistake)
    assert not Figure.objects.exists()
    edit(client, item, carried_figure=carried(page), figure_description="A line")
    assert Item.objects.get().figure.media_type == "image/jpeg"


def test_a_carried_figure_can_be_removed_and_a_damaged_one_is_asked_for_again(client, item):
    figure = carried(edit(client, item, figure=photo()))
    assert (
        "Choose it again" in edit(client, item, carried_figure=figure[1:], figure_description="A line").text
    )
    edit(client, item, carried_figure=figure, remove_figure="on", title="No picture")
    assert Item.objects.values_list("title", "figure").get() == ("No picture", None)


def test_a_new_item_sent_twice_is_made_once(client, workspace):
    url = reverse("new_item", args=[workspace.pk])
    fields = {"title": "Slope", "problem": "Find it.", "figure_description": "A line"}
    first, second = (client.post(url, fields | {"figure": photo()}, follow=True) for _ in range(2))
    assert first.redirect_chain == second.redirect_chain and "no second one" in second.text
    client.post(url, fields | {"problem": "Find another."})
    assert workspace.items.count() == 2


def test_an_edit_sent_twice_is_not_taken_for_a_colleagues(client, item):
    edit(client, item, problem="Reworded")
    assert "changed while you were editing" not in edit(client, item, problem="Reworded").text
    assert Item.objects.get().edition == item.edition + 1


def test_archiving_twice_keeps_the_first_date_and_says_so(client, item):
    url = reverse("archive_item", args=[item.pk])
    client.post(url, follow=True)
    first = Item.objects.get().archived_at
    assert "was already archived" in client.post(url, follow=True).text
    assert Item.objects.get().archived_at == first


def test_an_archived_item_is_not_changed_and_the_text_is_kept(client, item):
    client.post(reverse("archive_item", args=[item.pk]))
    page = edit(client, item, problem="Typed too late").text
    assert "This item is archived" in page and "Typed too late" in page
    assert Item.objects.get().problem == item.problem
