import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from datasets.balance import balance_of
from datasets.content import Content, FollowUp
from datasets.finding import find_responses
from datasets.models import Origin
from datasets.responses import add_responses
from tests.factories import add, fill, make_item


def test_a_response_may_be_a_whole_conversation(client, item, owner):
    typed = {
        "initial_answer": "7",
        "explanation": "I rounded",
        "question_0": "Why?",
        "reply_0": "No half rides",
    }
    client.post(reverse("responses", args=[item.pk]), typed | {"label": "partial"})
    response = item.responses.get()
    assert response.content == Content("7", "I rounded", (FollowUp("Why?", "No half rides"),))
    assert (response.label, response.labelled_by, response.origin) == ("partial", owner, Origin.WRITTEN)


def test_an_overlong_response_is_refused_and_kept_in_the_form(client, item):
    page = client.post(reverse("responses", args=[item.pk]), {"explanation": "x" * 20_001}).text
    assert "the limit is 20,000" in page and "x" * 20_001 in page
    assert not item.responses.exists()


def test_a_stale_label_or_edit_replaces_nothing(client, item):
    response = add(item, "I rounded", "partial")
    url = reverse("label_response", args=[response.pk])
    client.post(url, {"edition": 1, "label": "incorrect"})
    assert "was not saved" in client.post(url, {"edition": 1, "label": "correct"}).text
    page = client.post(reverse("response", args=[response.pk]), {"edition": 1, "explanation": "My edit"}).text
    assert "My edit" in page and "I rounded" in page
    assert item.responses.values_list("label", "explanation").get() == ("incorrect", "I rounded")


def test_a_removed_response_can_be_put_back(client, item):
    response = add(item, "I rounded", "partial")
    client.post(reverse("remove_response", args=[response.pk]))
    assert balance_of(item).labelled == 0
    client.post(reverse("put_back_response", args=[response.pk]))
    assert balance_of(item).labelled == 1


def test_progress_counts_repeats_once_and_tells_people_from_models(item):
    for text in ("x + 1 = 1 1/2", "X+1 =  1 1/2", "x + 1 = 11/2"):
        add(item, text, "correct")
    add(item, "From the demo", "correct", origin=Origin.DEMO)
    add(item, "Not labelled", "")
    balance = balance_of(item)
    assert (balance.labels[0].distinct, balance.labels[0].by_people, balance.unlabelled) == (3, 2, 1)


def test_mending_a_typo_leaves_the_label_with_whoever_gave_it(client_of, item, owner, colleague):
    [response] = add_responses(
        item, [(Content("", "hole rides"), "partial")], origin=Origin.WRITTEN, by=owner
    )
    mended = {"edition": 1, "explanation": "whole rides", "label": "partial"}
    client_of(colleague).post(reverse("response", args=[response.pk]), mended)
    assert item.responses.values_list("explanation", "labelled_by").get() == ("whole rides", owner.pk)


def test_a_search_finds_symbols_in_a_follow_up(item):
    said = Content("7", "I divided", (FollowUp("What?", "39 ÷ 5"),))
    assert add_responses(item, [(said, "")], origin=Origin.WRITTEN, by=None) == list(
        find_responses(item, "", "9 ÷ 5")
    )


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("[", ["In [0, 7]"]),
        ('"', ["Asked"]),
        ("u00", []),
        (".*", []),
        ("%", []),
        ("\\frac", ["Asked"]),
        ("É", ["Un café", "Un cafe\u0301", "Asked"]),
        ("CAFÉ", ["Un café", "Un cafe\u0301"]),
    ],
)
def test_a_search_takes_text_literally_and_ignores_case(client, item, query, found):
    for text in ("In [0, 7]", "Un café", "Un cafe\u0301"):
        add(item, text, "correct")
    asked = Content("7", "Asked", (FollowUp("Why?", r'"Évident": \frac{39}{5}'),))
    add_responses(item, [(asked, "")], origin=Origin.WRITTEN, by=None)
    page = client.get(reverse("responses", args=[item.pk]), {"q": query}).context["page"]
    assert [response.explanation for response in page][::-1] == found


def test_the_bank_is_searched_whatever_the_case_of_an_accented_letter(client, workspace, item):
    wanted = make_item(workspace, title="Le café")
    page = client.get(reverse("workspace", args=[workspace.pk]), {"q": "CAFÉ"}).context["page"]
    assert list(page) == [wanted.pk]


def test_saving_an_edit_returns_to_the_same_place_in_the_list(client, item):
    fill(item, 51)
    place = reverse("responses", args=[item.pk], query={"show": "partial", "q": "take", "page": 2})
    row = BeautifulSoup(client.get(place).text, "html.parser").select_one(".response")
    edited = {"edition": 1, "explanation": "Another take", "label": "partial"}
    saved = client.post(row.find("a", string="Edit")["href"], edited)
    assert saved.url == f"{place}#{row['id']}"
