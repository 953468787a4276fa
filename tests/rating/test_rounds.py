import pytest
from django.urls import reverse

from cdp.rating.models import Rating, Round
from cdp.rating.queues import open_round, rate
from critique.lab.sampling import start_labelling
from items.models import Figure, Item
from tests.proctor.lab.steps import cases
from tests.rating.pages import close, disputes, label, settle


@pytest.fixture
def hints_round(workspace, owner, colleague, rater):
    def start(size):
        cases(workspace, size)
        return start_labelling(
            workspace, raters=[colleague, rater], size=size, protocol="all", is_stratified=False, by=owner
        )

    return start


def disagree(round_):
    first, second = round_.raters.all()
    for card in round_.cards.all():
        rate(round_, card.pk, first, "hint")
        rate(round_, card.pk, second, "clean")


@pytest.mark.parametrize("kind", ["hints", "audit"])
def test_a_round_of_another_kind_opens_no_items_figure(client_of, item, owner, rater, kind):
    figure = Figure.objects.create(content=b"", media_type="image/png")
    Item.objects.update(figure=figure, figure_description="A map")
    open_round([], [rater], workspace=item.workspace, kind=kind, source_id=item.pk, created_by=owner)
    assert client_of(rater).get(reverse("figure", args=[item.pk])).status_code == 404


def test_a_double_click_starts_one_round_and_a_changed_form_another(client, workspace, rater):
    cases(workspace, 9)
    url = reverse("lab_labels", args=[workspace.pk])
    once = client.get(url).context["form"]["once"].value()
    sent = {"once": once, "raters": rater.pk, "size": 3, "protocol": "all"}
    assert client.post(url, sent).url == client.post(url, sent).url == Round.objects.get().get_absolute_url()

    client.post(url, sent | {"size": 4})
    assert [round_.cards.count() for round_ in Round.objects.all()] == [4, 3]


def test_a_label_sent_after_the_round_closed_is_refused_aloud(client, client_of, hints_round, rater):
    round_ = hints_round(2)
    close(client, round_)
    page = label(client_of(rater), round_, round_.cards.first(), "hint").text
    assert "Your label was not saved. This round is closed." in page
    assert "All done" not in page
    assert not Rating.objects.exists()


def test_closing_warns_of_labels_that_would_be_final_on_one_word(client, client_of, hints_round, rater):
    round_ = hints_round(3)
    for card in round_.cards.all()[:2]:
        label(client_of(rater), round_, card, "hint")

    page = close(client, round_, warned_of=0).text
    assert "still open" in page and "Closing now makes 2 labels final on one person" in page
    assert not round_.cards.exclude(final_label="").exists()

    assert "2 final labels rest" in close(client, round_, warned_of=2).text
    assert [card.final_label for card in round_.cards.all()] == ["hint", "hint", ""]


def test_every_dispute_can_be_reached_and_settling_keeps_the_page(client, hints_round):
    round_ = hints_round(23)
    disagree(round_)
    first_page = disputes(client, round_)
    second_page = disputes(client, round_, page=2)
    assert [each["card"] for each in first_page + second_page] == list(round_.cards.all())

    after = settle(client, second_page[0], "hint", page=2)
    assert after.context["disputes"] == second_page[1:]


def test_a_stale_tab_cannot_change_a_settled_label(client, client_of, hints_round, colleague):
    round_ = hints_round(1)
    disagree(round_)
    [shown] = disputes(client, round_)
    for _ in range(2):
        assert "Settled as <b>hint" in settle(client, shown, "hint").text

    assert "has since been labelled hint" in settle(client, shown, "clean").text
    assert "Owner has already settled that one as hint" in settle(client_of(colleague), shown, "clean").text
    assert round_.cards.get().final_label == "hint"


def test_a_dispute_that_a_rater_took_back_is_not_settled(client, client_of, hints_round, rater):
    round_ = hints_round(1)
    disagree(round_)
    [shown] = disputes(client, round_)
    client_of(rater).post(reverse("undo_label", args=[round_.pk]))
    assert "no longer in dispute" in settle(client, shown, "hint").text
    assert round_.cards.get().final_label == ""


@pytest.mark.parametrize("sent", [{}, {"card": "9" * 30, "label": "hint"}, {"card": "1", "label": "maybe"}])
def test_a_garbled_label_is_refused(client_of, hints_round, rater, sent):
    url = reverse("label_blind", args=[hints_round(1).pk])
    assert "Your label was not saved" in client_of(rater).post(url, sent).text
    assert not Rating.objects.exists()


def test_a_page_that_shows_disagreements_posts_that_its_viewer_has_seen_them(
    client_of, hints_round, colleague
):
    round_ = hints_round(1)
    client = client_of(colleague)
    unblind = reverse("unblind", args=[round_.pk])
    assert unblind not in client.get(round_.get_absolute_url()).text

    disagree(round_)
    assert f'hx-post="{unblind}"' in client.get(round_.get_absolute_url()).text
    assert not round_.unblinded.exists()

    client.post(unblind)
    assert "cannot be undone" in client.post(reverse("undo_label", args=[round_.pk])).text
    assert unblind not in client.get(round_.get_absolute_url()).text
