import pytest
from django.urls import reverse

from cdp.rating.models import Rating
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from criteria.versions import current_version, save_version
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses
from datasets.second_labels import rounds_of, start_second_labels
from scoring.evidence.as_json import evidence_json
from tests.datasets.importing.test_importing import ImportPage
from tests.factories import CRITERIA, make_item, run_now

LABELLED = {"whole and over": "correct", "whole and past": "correct", "a guess": "incorrect"}


@pytest.fixture
def round_(client, item, owner, colleague, rater):
    labelled = [(Content("7", text), label) for text, label in LABELLED.items()]
    add_responses(item, labelled, origin=Origin.IMPORTED, by=owner, groups={"Language": "Spanish"})
    fields = {"raters": [colleague.pk, rater.pk], "size": 3, "has_ticks": "on"}
    client.post(reverse("second_labels", args=[item.pk]), fields)
    return rounds_of(item).get()


@pytest.fixture
def send(client_of, item, round_, rater):
    shown = current_version(item).pk

    def send(text, label, *met, by=rater, version=shown):
        card = round_.cards.get(target_id=item.responses.get(explanation=text).pk)
        fields = {"card": card.pk, "label": label, "met": met, "version": version}
        return client_of(by).post(reverse("label_blind", args=[round_.pk]), fields)

    return send


def ticked(page):
    return [box.id for box in page.context["boxes"] if box.is_ticked]


def test_ticks_feed_the_figures_for_each_criterion(item, model, colleague, rater, send):
    run = run_now(item, model)
    for person in (colleague, rater):
        send("whole and over", "correct", 1, 2, by=person)
        send("whole and past", "correct", by=person)
    send("a guess", "incorrect", by=colleague)
    send("a guess", "partial", 1)

    first, second = evidence_json(run)["criteria"]
    assert [first[key] for key in ("tp", "fn", "fp", "tn", "split")] == [2, 0, 0, 0, 1]
    assert [second[key] for key in ("tp", "fn", "fp", "tn", "split")] == [1, 1, 0, 1, 0]
    assert (second["human"]["count"], second["human"]["kappa"]["value"]) == (3, 1)


@pytest.mark.parametrize("imported", [{}, {"": {"1": True}}, {"Marker": {"1": True, "2": False}}])
def test_ticks_and_second_labels_survive_an_export_and_a_bundle(
    client, item, model, colleague, send, imported
):
    def figures(of):
        evidence = evidence_json(run_now(of, model))
        return evidence["criteria"], evidence["human"]

    item.responses.update(criterion_labels=imported)
    for person in ({"by": colleague}, {}):
        send("whole and over", "correct", **person)
    send("a guess", "incorrect", by=colleague)
    send("a guess", "partial", 1)
    expected = figures(item)
    assert expected[0][0]["human"]["count"] == 2

    sheet = client.get(reverse("export_responses", args=[item.pk])).content
    from_sheet = make_item(item.workspace)
    ImportPage(client, from_sheet, sheet).confirm()
    from_bundle = import_bundle(item.workspace, read_bundle(export_bundle(item)[0]), by=None)
    assert figures(from_sheet) == figures(from_bundle) == expected

    before = list(item.responses.values())
    ImportPage(client, item, sheet).confirm()
    assert list(item.responses.values()) == before


def test_the_screen_prints_its_keys_and_shows_nobody_elses_ticks(client_of, round_, colleague, rater, send):
    for text in LABELLED:
        send(text, "partial", 1, by=colleague)
    text = client_of(rater).get(reverse("label_blind", args=[round_.pk])).text
    assert "<kbd>A</kbd>" in text and "<kbd>B</kbd>" in text and text.count(CRITERIA[0]) == 1
    assert "checked" not in text and "Spanish" not in text


@pytest.mark.parametrize(("label", "met"), [("correct", [1]), ("partial", [1, 2]), ("incorrect", [1, 2])])
def test_ticks_that_contradict_the_label_are_refused_and_kept(send, label, met):
    page = send("a guess", label, *met)
    assert "correct when it meets every criterion, and only then" in page.text
    assert (page.context["target"].explanation, ticked(page)) == ("a guess", met)
    assert not Rating.objects.exists()


def test_a_double_press_is_harmless_and_undo_brings_the_ticks_back(client_of, round_, rater, send):
    for _ in range(2):
        page = send("a guess", "partial", 2)
        assert "not saved" not in page.text and ticked(page) == []
    assert "with other ticks" in send("a guess", "partial", 1).text
    assert Rating.objects.get().ticks == {"1": False, "2": True}

    page = client_of(rater).post(reverse("undo_label", args=[round_.pk]))
    assert (page.context["target"].explanation, ticked(page)) == ("a guess", [2])
    assert not Rating.objects.exists()


def test_ticks_on_criteria_that_have_since_changed_are_refused(item, model, owner, send):
    send("whole and over", "correct")
    criteria = ["Says that rides are counted in ones.", CRITERIA[1]]
    new = save_version(item, criteria=criteria, criterion_ids=[1, 2], edition=1, by=owner)
    page = send("a guess", "partial", 2)
    assert "The criteria have changed" in page.text and criteria[0] in page.text and ticked(page) == [2]
    assert "not saved" in send("a guess", "partial", 9, "x", version=new.pk).text

    send("a guess", "partial", 2, version=new.pk)
    assert [each["reworded"] for each in evidence_json(run_now(item, model))["criteria"]] == [1, 0]


def test_a_round_without_ticks_asks_for_none(client, item, owner):
    add_responses(item, [(Content("7", "a guess"), "partial")], origin=Origin.WRITTEN, by=None)
    plain = start_second_labels(item, [owner], 1, by=owner)
    url = reverse("label_blind", args=[plain.pk])
    assert 'name="met"' not in client.get(url).text
    client.post(url, {"card": plain.cards.get().pk, "label": "correct", "met": 1})
    assert Rating.objects.get().ticks == {}
