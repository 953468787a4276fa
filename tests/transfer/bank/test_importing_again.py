import pytest
from django.urls import reverse

from cdp.accounts.workspaces import create_workspace
from criteria.models import Version
from criteria.versions import current_version, save_version
from datasets.models import Response
from datasets.responses import change_response
from items.editing import archive_item, save_item
from items.models import TEXT_FIELDS, Event, Item
from items.shelving import add_tags
from tests.factories import add, make_item
from tests.transfer.bank.steps import ITEMS, RESPONSES, ImportPage, changed


@pytest.fixture
def rides(client, workspace):
    ImportPage(client, workspace, ITEMS, RESPONSES).choose(take=["id", "rater"]).confirm()
    return workspace.items.get(external_id="A1")


def edit(item, by, **fields):
    item.refresh_from_db()
    save_item(item, edition=item.edition, figure=None, by=by, **fields)


def test_the_same_import_twice_does_nothing(client, workspace, rides):
    def everything():
        return [list(model.objects.order_by("pk").values()) for model in (Item, Version, Response, Event)]

    before = everything()
    page = ImportPage(client, workspace, ITEMS, RESPONSES).choose(take=["id", "rater"])
    assert "Nothing new" in page.text
    assert "Nothing was changed" in page.confirm()
    assert everything() == before


def test_changes_in_the_sheets_are_previewed_and_stored(client, workspace, rides):
    items = changed(changed(ITEMS, 2, "answer", "seven"), 3, "rubric", "- It is never true")
    page = ImportPage(client, workspace, items, changed(RESPONSES, 3, "label", "partial"))
    assert "2 changed items and 1 changed response" in page.text
    assert "<ins>seven</ins>" in page.text
    page.confirm()

    rides.refresh_from_db()
    assert (rides.answer, rides.versions.count()) == ("seven", 1)
    version = current_version(workspace.items.get(external_id="A2"))
    assert (version.number, version.criteria, version.criterion_ids) == (2, ["It is never true"], [2])
    assert Response.objects.get(external_id="r2").label == "partial"

    # What an import changed is no edit of a colleague's.
    assert "1 changed response" in ImportPage(client, workspace, items, RESPONSES).confirm()


def test_a_blank_cell_wipes_nothing(client, workspace, rides):
    assert "Nothing was changed" in ImportPage(client, workspace, changed(ITEMS, 2, "answer", "")).confirm()


def test_edits_made_here_are_kept_until_they_are_replaced(client, workspace, rides, colleague):
    edit(rides, colleague, answer="7 rides")
    save_version(rides, criteria=["Says seven"], edition=1, by=colleague)
    change_response(Response.objects.get(external_id="r2"), edition=1, label="partial", by=colleague)

    def stored():
        rides.refresh_from_db()
        label = Response.objects.get(external_id="r2").label
        return rides.problem, rides.answer, current_version(rides).criteria[0], label

    items = changed(changed(ITEMS, 2, "answer", "seven"), 2, "problem", "How many?")
    page = ImportPage(client, workspace, items, RESPONSES)
    assert "Answer, edited here and kept" in page.text
    assert "by id: r2" in page.text
    page.confirm()
    assert stored() == ("How many?", "7 rides", "Says seven", "partial")

    ImportPage(client, workspace, items, RESPONSES).tick_replace().confirm()
    assert stored() == ("How many?", "seven", "Rides are whole\n- No halves", "incorrect")


def test_an_import_that_only_adds_a_column_does_not_make_an_edit_forgotten(client, workspace, rides, owner):
    response = Response.objects.get(external_id="r2")
    change_response(response, edition=1, label="partial", by=owner)
    more = [["response_id", "item_id", "explanation", "rater_9"], ["r2", "A1", response.explanation, "1"]]
    ImportPage(client, workspace, responses=more).choose(take=["id", "rater"]).confirm()
    ImportPage(client, workspace, responses=RESPONSES).confirm()

    response.refresh_from_db()
    assert (response.label, response.rater_labels["rater_9"]) == ("partial", "correct")


@pytest.mark.parametrize("was_edited_before", [False, True])
def test_an_edit_made_after_the_preview_is_kept(client, workspace, rides, colleague, was_edited_before):
    if was_edited_before:
        edit(rides, colleague, answer="7 rides")
    page = ImportPage(client, workspace, changed(ITEMS, 2, "answer", "seven")).tick_replace()
    edit(rides, colleague, answer="Seven rides")

    assert "edited here, and kept: 1" in page.confirm()
    assert Item.objects.get(pk=rides.pk).answer == "Seven rides"


def test_another_class_with_the_same_ids_overwrites_nothing(client, workspace, rides):
    def sheet(name):
        return [
            RESPONSES[0][:4],
            *([number, "A1", f"{name} says {number}", "partial"] for number in range(4)),
        ]

    ImportPage(client, workspace, responses=sheet("7A")).confirm()
    page = ImportPage(client, workspace, responses=sheet("7B"))
    assert "already here with other text" in page.text
    assert "Nothing was changed" in page.confirm()
    assert "Imported 4 new responses." in page.choose(take=[]).confirm()


def test_an_archived_item_is_left_out(client, workspace, rides, owner):
    archive_item(rides, by=owner)
    page = ImportPage(client, workspace, changed(ITEMS, 2, "answer", "seven"))
    assert "Archived items, left out with their responses: 1" in page.text
    assert "Nothing was changed" in page.confirm()


def described(workspace):
    fields = ("initial_answer", "explanation", "label", "external_id", "rater_labels")
    return [
        (
            [getattr(item, name) for name in TEXT_FIELDS],
            (current_version(item).criteria, current_version(item).guidance),
            list(item.tags.values_list("name")),
            list(item.responses.order_by("pk").values_list(*fields)),
        )
        for item in workspace.items.order_by("pk")
    ]


@pytest.mark.parametrize("formats", [["xlsx"], ["items", "responses"]])
def test_an_export_is_read_back_whole_but_for_sealed_rows(client, workspace, rides, owner, formats):
    own = make_item(
        workspace, problem="=2+3", criteria=["- 3 is wrong\n\nNote: so is 4"], guidance="Any order"
    )
    add_tags(workspace, [own.pk], ["ratio, year 8"], by=owner)
    add(own, '-x+4, "so"\nseven', "partial")
    Response.objects.filter(pk=add(own, "A held-back reply", "correct").pk).update(sealed=True)

    url = reverse("bank_export", args=[workspace.pk])
    files = [client.post(url, {"format": each}).content for each in formats]
    assert "Nothing was changed" in ImportPage(client, workspace, *files).confirm()

    other = create_workspace(name="Other", admin=owner)
    assert "Imported 3 new items and 5 new responses." in ImportPage(client, other, *files).confirm()
    assert described(other) == described(workspace)
    assert not Response.with_sealed.filter(item__workspace=other, sealed=True).exists()


def test_only_the_chosen_items_of_this_workspace_are_exported(client, workspace, rides, outsider):
    foreign = make_item(outsider.memberships.get().workspace, problem="Not ours")
    fields = {"chosen": 1, "item": f"{rides.pk},{foreign.pk}", "format": "items"}
    text = client.post(reverse("bank_export", args=[workspace.pk]), fields).content.decode()
    assert [each in text for each in ("A1", "A2", "Not ours")] == [True, False, False]
