import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from cdp.rating.agreement import Agreement
from cdp.rating.queues import cards_for
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses, change_response
from datasets.second_labels import human_agreement, rounds_of, start_second_labels
from items.editing import archive_item, restore_item
from tests.factories import add, make_item
from tests.rating.pages import close, disputes, label, settle

LABELLED = {"alpha": "correct", "beta": "partial", "gamma": "incorrect"}


@pytest.fixture
def responses(item, owner):
    labelled = [(Content("7", text), label) for text, label in LABELLED.items()]
    return add_responses(item, labelled, origin=Origin.WRITTEN, by=owner)


def label_all(client, round_, labels):
    url, pages = reverse("label_blind", args=[round_.pk]), []
    page = client.get(url)
    while card := page.context["card"]:
        pages.append(page.text)
        page = client.post(url, {"card": card.pk, "label": labels[page.context["target"].explanation]})
    return pages


def test_each_rater_gets_every_row_and_sees_no_other_label(
    client_of, item, responses, owner, colleague, rater
):
    round_ = start_second_labels(item, [colleague, rater], 10, by=owner)
    label_all(client_of(colleague), round_, LABELLED)
    assert "3 for you to label" in client_of(rater).get(item.workspace.get_absolute_url()).text
    pages = label_all(client_of(rater), round_, LABELLED)
    assert len(pages) == 3 and not any("Colleague" in page or "badge" in page for page in pages)
    assert len({tuple(page.count(label) for label in LABELLED.values()) for page in pages}) == 1
    assert Agreement(round_).before.value == 1 and Agreement(round_).concluded == 3


def test_settling_changes_the_label_but_not_the_agreement(client, client_of, item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    label_all(client_of(rater), round_, LABELLED | {"beta": "correct"})
    [shown] = disputes(client, round_)
    settle(client, shown, "correct")
    assert item.responses.get(explanation="beta").label == "correct"
    assert human_agreement(item) == (1, 0, 1, 1)
    assert Agreement(round_).before.value < Agreement(round_).after.value == 1


def test_undo_and_a_double_press_leave_one_label(client_of, item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    card = round_.cards.first()
    browser = client_of(rater)
    for _ in range(2):
        assert "not saved" not in label(browser, round_, card, "correct").text
    assert "already labelled that one as correct" in label(browser, round_, card, "partial").text
    assert card.ratings.get().label == "correct"

    assert browser.post(reverse("undo_label", args=[round_.pk])).context["card"] == card
    assert not card.ratings.exists()


def test_an_edited_response_leaves_the_round(client_of, item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    change_response(responses[0], edition=1, label="correct", content=Content("7", "reworded"), by=owner)
    assert cards_for(round_, rater).count() == 2
    card = round_.cards.get(target_id=responses[0].pk)
    assert (
        "not saved. That one has since been edited" in label(client_of(rater), round_, card, "correct").text
    )


def test_a_models_labels_never_count_as_a_second_person(client, client_of, item, owner, rater):
    for text, given in LABELLED.items():
        add(item, text, given, origin=Origin.DEMO)
    round_ = start_second_labels(item, [rater], 10, by=owner)
    label_all(client_of(rater), round_, LABELLED)
    for url in (round_.get_absolute_url(), reverse("second_labels", args=[item.pk])):
        assert "not available" in client.get(url).text


@pytest.fixture
def disputed(client_of, item, responses, owner, rater):
    """A round in which the rater calls the partial response, beta, correct."""
    round_ = start_second_labels(item, [rater], 10, by=owner)
    label_all(client_of(rater), round_, LABELLED | {"beta": "correct"})
    return round_


def relabel(response, name, by):
    response.refresh_from_db()
    change_response(response, edition=response.edition, label=name, by=by)


def test_a_slip_in_settling_can_be_put_right_only_by_its_maker(
    client, client_of, item, responses, disputed, colleague
):
    [shown] = disputes(client, disputed)
    slip = settle(client, shown, "incorrect").context["settled"]
    mended = settle(client, slip, "correct").context["settled"]
    settle(client_of(colleague), mended, "partial")
    assert item.responses.get(explanation="beta").label == "correct"

    relabel(responses[1], "partial", colleague)
    assert "has since been labelled partial" in settle(client, mended, "incorrect").text
    assert item.responses.get(explanation="beta").label == "partial"


def test_settling_replaces_a_newer_label_only_once_it_is_shown(client, item, responses, disputed, colleague):
    [shown] = disputes(client, disputed)
    relabel(responses[1], "incorrect", colleague)
    page = settle(client, shown, "correct")
    assert "now labelled <b>incorrect" in page.text
    assert item.responses.get(explanation="beta").label == "incorrect"

    settle(client, page.context["disputes"][0], "correct")
    assert item.responses.get(explanation="beta").label == "correct"


def test_settling_changes_every_identical_row_of_that_item(client, item, disputed):
    twin = add(item, "Beta", "partial")
    elsewhere = add(make_item(item.workspace), "beta", "partial")
    [shown] = disputes(client, disputed)
    settle(client, shown, "correct")
    assert [each.label for each in item.responses.filter(fingerprint=twin.fingerprint)] == ["correct"] * 2
    assert elsewhere.item.responses.get().label == "partial"


def test_a_round_says_what_removing_responses_did_to_its_kappa(client, responses, disputed):
    as_sampled = Agreement(disputed).before
    client.post(reverse("remove_response", args=[responses[1].pk]))
    page = client.get(disputed.get_absolute_url())
    text = " ".join(strip_tags(page.text).split())
    assert page.context["agreement"].before.value == 1
    assert "1 of the 3 sampled is left out" in text
    assert f"Kappa on the whole sample: {as_sampled.value:.2f}" in text


def test_a_second_sample_holds_nothing_labelled_or_waiting(client, client_of, item, responses, rater):
    add(item, "Alpha", "correct")
    url = reverse("second_labels", args=[item.pk])
    client.post(url, {"raters": rater.pk, "size": 2})
    client.post(url, {"raters": rater.pk, "size": 2})
    second, first = rounds_of(item)
    assert second.cards.count() == 1
    assert "no labelled responses that are new" in client.post(url, {"raters": rater.pk, "size": 2}).text

    labelled, skipped = first.cards.all()
    label(client_of(rater), first, labelled, "correct")
    close(client, first)
    client.post(url, {"raters": rater.pk, "size": 9})
    assert rounds_of(item)[0].cards.get().fingerprint == skipped.fingerprint


def test_an_archived_item_leaves_the_queue_until_restored(client_of, item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    browser = client_of(rater)
    home = item.workspace.get_absolute_url()
    archive_item(item, by=None)
    assert "Start labelling" not in browser.get(home).text
    page = label(browser, round_, round_.cards.first(), "correct")
    assert "not saved. This item is archived." in page.text and page.context["card"] is None

    restore_item(item, by=None)
    assert "3 for you to label" in browser.get(home).text
