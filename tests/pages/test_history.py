"""Who changed what."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

from bs4 import BeautifulSoup
from django.apps import apps
from django.db import connection
from django.db.models import F
from django.urls import reverse

from cdp.pages.history import history_of
from cdp.privacy.erasing import erase
from criteria.versions import save_version
from datasets.content import Content
from datasets.importing.importer import import_responses
from datasets.importing.responses import SheetResponse
from datasets.models import Response
from datasets.responses import change_response, put_back_response, remove_response
from datasets.sealing import seal_sample
from items.editing import archive_item, save_item
from items.models import Event, Item
from items.shelving import add_tags, set_owner
from proctor.links import close_link, make_link
from scoring.signoff.approval import approve
from scoring.signoff.confirmation import reveal
from tests.factories import add, fill, run_now
from tests.scoring.steps import text_of


def lines(item):
    return [(entry.who, entry.text) for entry in history_of(item)[::-1]]


def relabel(response, label, by):
    response.refresh_from_db()
    change_response(response, edition=response.edition, label=label, by=by)


def test_an_items_life_is_told_in_order(client, owner, colleague, workspace, item, model):
    save_item(item, edition=1, figure=None, by=colleague, title="Rides", answer="Seven")
    save_version(item, criteria=["Says that {rides} are whole."], edition=1, by=owner)
    rows = [SheetResponse(n, Content("7", f"Take {n}"), ["correct", "partial"][n % 2]) for n in range(6)]
    import_responses(item, rows, by=colleague)

    first = item.responses.order_by("pk")[0]
    for act in (remove_response, remove_response, put_back_response):
        act(first, by=owner)
    seal_sample(item, {"correct": 2}, sealed_seen=0, by=owner)
    reveal(item, sealed_seen=2, by=owner)

    approve(run_now(item, model), reason="For a pilot", by=owner)
    link = make_link(item, days=1, most_turns=4, most_conversations=1, name="{7B}", by=colleague)
    close_link(link, by=owner)
    close_link(link, by=colleague)
    add_tags(workspace, [item.pk], ["Pilot"], by=owner)
    set_owner(workspace, [item.pk], colleague, by=owner)
    archive_item(item, by=owner)

    assert lines(item) == [
        (None, "Added the item"),
        ("", "Saved version 1 of the criteria"),
        ("Colleague", "Edited the item"),
        ("Owner", "Saved version 2 of the criteria"),
        ("Colleague", "Imported 6 responses"),
        ("Owner", "Removed 1 response"),
        ("Owner", "Put back 1 response"),
        ("Owner", "Sealed 2 responses"),
        ("Owner", "Revealed the sealed set of 2 responses"),
        (None, "Started run 1"),
        ("Owner", "Approved version 2"),
        ("Colleague", "Made the link “{7B}”, to version 2"),
        ("Owner", "Closed the link “{7B}”"),
        ("Owner", "Added the tag “Pilot”"),
        ("Owner", "Made Colleague the owner"),
        ("Owner", "Archived it"),
    ]
    page = text_of(client, "item_history", item.pk)
    assert "<del>7</del><ins>Seven</ins>" in page and "<dt>Title</dt>" not in page


def test_like_events_fold_until_someone_or_something_comes_between(owner, colleague, item):
    first, second, third = fill(item, 1)
    for response, label in ((first, "partial"), (second, "correct"), (first, "incorrect")):
        relabel(response, label, owner)
    relabel(third, "correct", colleague)
    save_version(item, criteria=["Another."], edition=1, by=colleague)
    relabel(third, "partial", colleague)

    assert lines(item)[3:] == [
        ("Owner", "Relabelled 2 responses"),
        ("Colleague", "Relabelled 1 response"),
        ("Colleague", "Saved version 2 of the criteria"),
        ("Colleague", "Relabelled 1 response"),
    ]


def test_another_days_work_has_a_line_of_its_own(item):
    fill(item, 1)
    fill(item, 1, start=1)
    Event.objects.filter(pk=item.events.latest("pk").pk).update(at=F("at") + timedelta(days=1))
    assert lines(item)[2:] == [(None, "Added 3 responses")] * 2


def test_it_holds_no_students_text_and_points_to_nothing_sealed_or_erased(client, owner, workspace, item):
    shown, sealed, erased = (add(item, f"Zugzwang {word}", "correct") for word in ("one", "two", "three"))
    change_response(shown, edition=1, label="partial", content=Content("7", "Zugzwang four"), by=owner)
    Response.objects.filter(pk=sealed.pk).update(sealed=True)
    erase(workspace, erased.lineage, by=owner)

    page = text_of(client, "item_history", item.pk)
    assert "Zugzwang" not in page + str(list(Event.objects.values()))
    linked = [reverse("response", args=[each.pk]) in page for each in (shown, sealed, erased)]
    assert linked == [True, False, False]
    assert lines(item)[-1] == ("Owner", "Erased 1 response")


def test_a_long_history_is_paged(client, owner, item):
    for edition in range(1, 32):
        save_item(item, edition=edition, figure=None, by=owner, grade=str(edition))
    url = reverse("item_history", args=[item.pk])
    assert "Added the item" not in client.get(url).text
    assert "Added the item" in client.get(url, {"page": 2}).text


def test_every_response_of_a_line_can_be_reached(client, item):
    import_responses(item, [SheetResponse(n, Content("7", f"Take {n}"), "") for n in range(101)], by=None)
    last = reverse("response", args=[item.responses.latest("pk").pk])
    page = BeautifulSoup(client.get(reverse("item_history", args=[item.pk])).text, "html.parser")
    assert not page.find(href=last)

    page = BeautifulSoup(client.get(page.find("a", string="Next")["href"]).text, "html.parser")
    assert page.select_one("details[open]").find(href=last)


def test_an_item_from_an_earlier_release_gets_an_owner_and_a_history(owner, item):
    fill(item, 2)
    Event.objects.all().delete()
    Item.objects.update(created_by=owner, owner=None)

    migration = import_module("items.migrations.0004_begin_each_history")
    migration.begin_each_history(apps, SimpleNamespace(connection=connection))
    assert lines(item)[-1] == (None, "Added 6 responses")
    assert Item.objects.get().owner == owner
