import pytest
from django.urls import reverse

from cdp.rating.agreement import Agreement
from cdp.rating.queues import cards_for
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses, change_response
from datasets.second_labels import human_agreement, start_second_labels
from tests.factories import add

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
    [disputed] = Agreement(round_).disputed
    client.post(round_.get_absolute_url(), {"card": disputed.pk, "label": "correct"})
    assert item.responses.get(explanation="beta").label == "correct"
    assert human_agreement(item) == (1, 0, 1, 1)
    assert Agreement(round_).before.value < Agreement(round_).after.value == 1


def test_undo_and_a_double_press_leave_one_label(client_of, item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    url, card, browser = reverse("label_blind", args=[round_.pk]), round_.cards.first(), client_of(rater)
    for label in ("correct", "partial"):
        browser.post(url, {"card": card.pk, "label": label})
    assert card.ratings.get().label == "correct"
    assert browser.post(url, {"undo": "1"}).context["card"] == card and not card.ratings.exists()


def test_an_edited_response_leaves_the_round(item, responses, owner, rater):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    change_response(responses[0], edition=1, label="correct", content=Content("7", "reworded"), by=owner)
    assert cards_for(round_, rater).count() == 2


def test_a_models_labels_never_count_as_a_second_person(client, client_of, item, owner, rater):
    for text, label in LABELLED.items():
        add(item, text, label, origin=Origin.DEMO)
    round_ = start_second_labels(item, [rater], 10, by=owner)
    label_all(client_of(rater), round_, LABELLED)
    for url in (round_.get_absolute_url(), reverse("second_labels", args=[item.pk])):
        assert "not available" in client.get(url).text


def test_a_slip_in_settling_can_be_put_right_only_by_its_maker(
    client, client_of, item, responses, owner, colleague, rater
):
    round_ = start_second_labels(item, [rater], 10, by=owner)
    label_all(client_of(rater), round_, LABELLED | {"beta": "correct"})
    url, [card] = round_.get_absolute_url(), Agreement(round_).disputed
    assert "Settled as <b>incorrect" in client.post(url, {"card": card.pk, "label": "incorrect"}).text
    client.post(url, {"card": card.pk, "label": "correct"})
    client_of(colleague).post(url, {"card": card.pk, "label": "partial"})
    assert item.responses.get(explanation="beta").label == "correct"
    beta = item.responses.get(explanation="beta")
    change_response(beta, edition=beta.edition, label="partial", by=colleague)
    client.post(url, {"card": card.pk, "label": "incorrect"})
    assert item.responses.get(explanation="beta").label == "partial"
