"""Owners, tags and archiving, for one item or many."""

from functools import partial

import pytest
from django.urls import reverse

from cdp.accounts.workspaces import remove_member
from cdp.refusal import Refusal
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.duplication import duplicate_item
from items.comments import add_comment
from items.models import MOST_TAGS, Event, Item, Tag
from items.shelving import add_tags, set_owner
from tests.factories import make_item
from tests.visits import count_queries


def send(client, name, workspace, items, **fields):
    ids = ",".join(str(item.pk) for item in items)
    return client.post(reverse(name, args=[workspace.pk]), {"item": ids, **fields}, follow=True).text


def tags_of(item):
    return [tag.name for tag in item.tags.all()]


def test_an_item_first_belongs_to_its_creator(client_of, colleague, workspace):
    client_of(colleague).post(reverse("new_item", args=[workspace.pk]), {"title": "A", "problem": "B"})
    assert Item.objects.get().owner == colleague


def test_archiving_many_says_what_happened_and_happens_once(client, workspace):
    items = [make_item(workspace) for _ in range(3)]
    assert "Archived 1 item." in send(client, "archive_items", workspace, items[:1])

    page = send(client, "archive_items", workspace, items)
    assert "Archived 2 items." in page and "1 item was already archived." in page
    assert Event.objects.filter(deed="archived").count() == 3

    assert "Restored 3 items." in send(client, "restore_items", workspace, items)
    assert workspace.items.filter(archived_at=None).count() == 3


@pytest.mark.parametrize("name", ["archive_items", "add_tags", "set_owner"])
def test_another_workspaces_items_are_never_touched(name, client, owner, workspace, item, outsider):
    theirs = make_item(outsider.workspaces.get())
    send(client, name, workspace, [item, theirs], tag="Ours", owner=owner.pk)
    assert item.events.exists() and not theirs.events.exists()


@pytest.mark.parametrize("ticked", ["", "x,-1", "9" * 40])
def test_with_nothing_ticked_nothing_is_archived(ticked, client, workspace, item):
    page = client.post(reverse("archive_items", args=[workspace.pk]), {"item": ticked}, follow=True)
    assert "Tick at least one item first." in page.text
    assert workspace.items.get().archived_at is None


def test_only_someone_who_can_work_on_items_can_own_one(client, workspace, item, colleague, rater, outsider):
    for person in (rater, outsider):
        assert "Choose a creator" in send(client, "set_owner", workspace, [item], owner=person.pk)
    assert "Colleague now owns 1 item." in send(client, "set_owner", workspace, [item], owner=colleague.pk)
    assert workspace.items.get().owner == colleague


def test_the_items_of_someone_who_left_ask_for_an_owner(client, owner, workspace, item, colleague):
    set_owner(workspace, [item.pk], colleague, by=owner)
    set_owner(workspace, [make_item(workspace, title="Still mine").pk], owner, by=owner)
    remove_member(colleague.memberships.get(), by=owner)

    page = client.get(workspace.get_absolute_url(), {"owner": "nobody"}).text
    assert "Needs an owner (was Colleague)" in page and "Still mine" not in page
    assert "Its owner, Colleague, no longer works on items here" in client.get(item.get_absolute_url()).text


def test_a_tag_keeps_its_first_spelling(client, workspace, item):
    other = make_item(workspace)
    send(client, "add_tags", workspace, [item], tag=" Unit  3, Álgebra, unit 3,")
    send(client, "add_tags", workspace, [item, other], tag="áLGEBRA")
    assert (set(tags_of(item)), tags_of(other)) == ({"Unit 3", "Álgebra"}, ["Álgebra"])

    assert "Took the tag off 2 items." in send(client, "remove_tags", workspace, [item, other], tag="álgebra")
    assert (tags_of(item), tags_of(other)) == (["Unit 3"], [])


@pytest.mark.parametrize(
    ("typed", "code"), [(" , ", "no_tag"), ("fine, " + "x" * 41, "too_long"), ("a, b", "too_many_tags")]
)
def test_a_refused_tag_stores_none(typed, code, owner, workspace, item):
    add_tags(workspace, [item.pk], [str(number) for number in range(MOST_TAGS - 1)], by=owner)
    with pytest.raises(Refusal) as refusal:
        add_tags(workspace, [make_item(workspace).pk, item.pk], [typed], by=owner)
    assert (refusal.value.code, Tag.objects.count()) == (code, MOST_TAGS - 1)


def test_many_items_take_no_more_queries_than_few(client, owner, workspace):
    def queries(count):
        ids = [make_item(workspace).pk for _ in range(count)]
        fields = {"item": ids, "tag": "Pilot", "owner": owner.pk}
        urls = [reverse(name, args=[workspace.pk]) for name in ("add_tags", "set_owner", "archive_items")]
        return [count_queries(partial(client.post, url, fields)) for url in urls]

    assert queries(2) == queries(12)


def test_a_copy_has_the_tags_and_belongs_to_whoever_made_it(owner, colleague, workspace, item):
    add_tags(workspace, [item.pk], ["Pilot"], by=owner)
    add_comment(item, "Too vague?", key="1", by=owner)

    copy = duplicate_item(item, with_untested=False, by=colleague)
    assert (tags_of(copy), copy.owner, copy.comments.count()) == (["Pilot"], colleague, 0)


def test_a_bundle_carries_tags_and_comments(owner, outsider, workspace, item):
    add_tags(workspace, [item.pk], ["Pilot"], by=owner)
    said = [add_comment(item, text, key=text, by=owner) for text in ("Too vague?", "Better now")]

    arrived = import_bundle(outsider.workspaces.get(), read_bundle(export_bundle(item)[0]), by=outsider)
    assert (tags_of(arrived), arrived.owner) == (["Pilot"], outsider)
    assert [(each.writer, each.text, each.created_at) for each in arrived.comments.reverse()] == [
        ("Owner", each.text, each.created_at) for each in said
    ]


def test_an_id_that_is_taken_is_refused_and_the_text_kept(client, workspace, item):
    Item.objects.update(external_id="Q1")
    typed = {"title": "Slope", "problem": "Find the slope.", "external_id": "Q1", "edition": 1}
    other = make_item(workspace)

    for url in (reverse("new_item", args=[workspace.pk]), reverse("edit_item", args=[other.pk])):
        page = client.post(url, typed).text
        assert "“Rides” already has the id “Q1”." in page and "Find the slope." in page
    client.post(url, typed | {"external_id": "Q2"})
    assert sorted(workspace.items.values_list("external_id", flat=True)) == ["Q1", "Q2"]
