"""The optional columns after the import: on pages, in copies, and when they are erased."""

import json
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.privacy.erasing import erase
from cdp.privacy.retention import erase_overdue
from cdp.refusal import Refusal
from cdp.stats.agreement import fleiss_kappa
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.bundle_size import is_hollow
from cdp.transfer.duplication import duplicate_item
from criteria.versions import save_version
from datasets.columns.agreement import agreement_among
from datasets.content import Content
from datasets.models import OPTIONAL_FIELDS, Response
from datasets.responses import change_response
from items.models import Item
from tests.datasets.columns.sheets import columns_of, import_all
from tests.datasets.importing.test_importing import ImportPage
from tests.factories import CRITERIA, make_item, run_now


@pytest.fixture
def responses(client, item):
    return import_all(client, item, credit="Two markers")


def corrections(client, response):
    """The form's address, what it would send, and its fields' names by their labels."""
    url = reverse("response_columns", args=[response.pk])
    form = BeautifulSoup(client.get(url).text, "html.parser").select_one("main form.card")
    fields = {each["name"]: each.get("value", "") for each in form.select("input")}
    fields |= {each["name"]: each.find(selected=True)["value"] for each in form.select("select")}
    return url, fields, {label.text: label["for"].removeprefix("id_") for label in form.select("label")}


def test_the_responses_page_shows_them(client, responses):
    page = BeautifulSoup(client.get(reverse("response", args=[responses[1].pk])).text, "html.parser")
    text = page.get_text(" ", strip=True)
    for shown in ("a2", "human_2 Correct", "Criterion 2 rater_1: not met", "Home language Spanish"):
        assert shown in text


def test_they_can_be_corrected_and_removed(client, responses):
    response = responses[1]
    url, fields, names = corrections(client, response)
    edits = {
        names["human_1"]: "",
        names["human_2"]: "partial",
        names["Home language"]: "",
        names["Settled"]: "met",
    }
    for _ in range(2):
        assert client.post(url, fields | edits).status_code == 302

    response.refresh_from_db()
    assert (response.rater_labels, response.groups) == ({"human_2": "partial"}, {})
    assert response.criterion_labels[""] == {"2": True}
    assert "changed while you were editing" in client.post(url, fields).text


def test_an_id_cannot_be_given_twice(client, responses):
    url, fields, _ = corrections(client, responses[1])
    assert "Another response to this item has the id" in client.post(url, fields | {"external_id": "a1"}).text


@pytest.mark.parametrize(("text", "are_kept"), [("rides  are whole", True), ("Rides are not whole", False)])
def test_others_labels_stand_only_for_the_words_that_they_saw(responses, owner, text, are_kept):
    response = responses[1]
    change_response(response, edition=1, label="partial", content=Content("", text), by=owner)

    assert bool(response.rater_labels) == bool(response.criterion_labels) == are_kept
    assert ("Two markers" in response.provenance) == are_kept
    assert response.groups and response.external_id


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_imports_with_them(client, item, responses, owner, extension):
    item.responses.filter(external_id="a1").update(
        criterion_labels={"": {"1": True}, "=x": {"2": False}}, groups={"label": "=1+1"}, external_id="007"
    )
    change_response(responses[2], edition=1, label="partial", by=owner)
    exported = client.get(reverse("export_responses", args=[item.pk]), {"as": extension}).content

    other = make_item(item.workspace)
    ImportPage(client, other, exported).confirm()
    assert columns_of(other) == columns_of(item)
    assert [each.labeller for each in other.responses.order_by("pk")] == ["Two markers"] * 2 + [owner.name]


def test_a_bundle_keeps_them_with_every_id(item, responses, owner):
    save_version(item, criteria=["Something new", CRITERIA[0]], edition=1, by=None)
    erase(item.workspace, responses[0].lineage)
    Item.objects.update(external_id="Q1")
    item.refresh_from_db()
    bundle = read_bundle(export_bundle(item)[0])

    beside = import_bundle(item.workspace, bundle, by=owner)
    assert columns_of(beside) == columns_of(item)
    assert [version.criterion_ids for version in beside.versions.all()] == [[3, 1], [1, 2]]
    assert beside.responses.get(erased=True).erased_id_key == item.responses.get(erased=True).erased_id_key
    assert beside.responses.get(external_id="a2").criteria_labelled_under.number == 1
    assert beside.external_id == ""

    Item.objects.update(external_id="")
    assert import_bundle(item.workspace, bundle, by=owner).external_id == "Q1"


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("responses", {"external_id": "a2"}),
        ("responses", {"criterion_labels": {"": {"9": True}}}),
        ("responses", {"rater_labels": {"first": "good"}}),
        ("versions", {"criterion_ids": [1, 1]}),
    ],
)
def test_a_bundle_whose_columns_do_not_fit_is_refused(item, responses, part, damage):
    bundle = json.loads(export_bundle(item)[0])
    bundle[part][0] |= damage
    with pytest.raises(Refusal, match="damaged"):
        read_bundle(json.dumps(bundle).encode())


def test_a_large_bundle_with_many_raters_is_not_taken_for_a_hollow_one():
    ticks = {f"rater {number}": {"1": True} for number in range(10)}
    response = {"origin": "imported", "rater_labels": {"a": "correct"}, "criterion_labels": ticks}
    assert not is_hollow(json.dumps({"responses": [response] * 20_000}).encode())


def test_a_copys_labels_follow_their_criteria(item, responses, owner):
    save_version(item, criteria=[CRITERIA[1], "Something new"], edition=1, by=None)
    copy = duplicate_item(item, with_untested=True, by=owner)

    response = copy.responses.get(external_id="a2")
    assert copy.versions.get().criterion_ids == [1, 2]
    assert response.criterion_labels == {"rater_1": {"1": False}, "rater_2": {"1": True}}
    assert response.groups and response.rater_labels


@pytest.mark.parametrize("by_age", [False, True])
def test_erasing_clears_them_from_every_copy(item, responses, owner, by_age):
    duplicate_item(item, with_untested=True, by=owner)
    if by_age:
        Response.objects.update(created_at=timezone.now() - timedelta(days=9))
        Workspace.objects.update(retention_days=1, retention_covers_imports=True)
        erase_overdue()
    else:
        erase(item.workspace, *(response.lineage for response in responses))

    rows = Response.with_sealed.values_list(*OPTIONAL_FIELDS, "labeller_name")
    assert len(rows) == 6 and not any(map(any, rows))


def test_an_admin_drops_a_group_column_from_sealed_responses_too(client, item, responses):
    Response.objects.filter(pk=responses[0].pk).update(
        sealed=True, groups={"Home language": "x", 'a "b"': "y"}
    )
    url, fields, _ = corrections(client, responses[1])
    assert "3 responses" in client.get(reverse("group_columns", args=[item.workspace_id])).text

    client.post(reverse("drop_group", args=[item.workspace_id]), {"heading": "Home language"})
    client.post(url, fields)
    assert [each.groups for each in Response.with_sealed.order_by("pk")] == [{'a "b"': "y"}, {}, {}]


def test_no_model_is_sent_them(item, responses, model, provider):
    run_now(item, model)
    sent = json.dumps(provider.requests, default=str)
    assert "Rides are whole" in sent
    assert not any(word in sent for word in ("Spanish", "human_1", "Two markers"))


def test_second_labels_shows_the_imported_raters_agreement(client, item, responses):
    page = client.get(reverse("second_labels", args=[item.pk])).text
    # Half of the pairs agree, and chance gives 10 in 16.
    assert "1 of 2" in page and "-0.333" in page


def test_agreement_is_on_correct_or_not_and_on_all_three_labels():
    given = (
        [["correct"] * 3] * 5
        + [["partial", "incorrect", "partial"]] * 3
        + [["correct", "partial"], ["partial"]]
    )
    agreement = agreement_among(dict(zip("abc", labels, strict=False)) for labels in given)
    two_ways = [[str(label == "correct") for label in labels] for labels in given]

    assert (agreement.count, agreement.unanimous) == (9, 8)
    assert agreement.kappa.value == pytest.approx(fleiss_kappa(two_ways).value)
    assert agreement.kappa_on_three_labels.value == pytest.approx(fleiss_kappa(given).value)
    assert agreement_among([{"a": "correct"}]) is None
