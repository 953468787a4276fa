import json
from importlib import import_module

import pytest
from bs4 import BeautifulSoup
from django.apps import apps
from django.db import connection
from django.urls import reverse

from criteria.versions import save_version
from datasets.content import Content
from datasets.encoder import encode
from datasets.responses import change_response
from datasets.similarity import work as check_work
from datasets.similarity.checks import open_pairs
from tests.factories import add, do_jobs
from tests.processes import cdp
from tests.walks.forms import values_in

pytestmark = pytest.mark.django_db(transaction=True)

DOWN, UP = (f"I rounded {way} because the card must cover every ride" for way in ("down", "up"))


def open_as_a_browser(client, name, item):
    """Gets a page and sends the form that it posts on loading, if it has one. Gives the reply to that."""
    page = BeautifulSoup(client.get(reverse(name, args=[item.pk])).text, "html.parser")
    form = page.select_one("form[hx-trigger=load]")
    return client.post(form["hx-post"], values_in(form)) if form else None


def health(client, item):
    do_jobs()
    open_as_a_browser(client, "set_health", item)
    do_jobs()
    page = client.get(reverse("set_health", args=[item.pk]))
    return page, {finding.topic for finding in page.context["findings"] if finding.remedy}


def decide(client, action, pair, **fields):
    posted = {"pair": pair.pk, "labels": pair.labels} | fields
    return client.post(reverse(action, args=[pair.item_id]), posted, headers={"HX-Request": "true"})


def relabel(client, response, label):
    response.refresh_from_db()
    client.post(reverse("label_response", args=[response.pk]), {"edition": response.edition, "label": label})


@pytest.fixture
def repeat(item):
    """Two responses with the same content and the same label."""
    add(item, DOWN, "correct")
    add(item, DOWN + ".", "correct")
    do_jobs()
    return open_pairs(item).get()


@pytest.mark.slow
def test_keeping_a_repeat_does_not_hide_a_later_conflict(client, item, repeat):
    decide(client, "keep_pair", repeat)
    assert not health(client, item)[1] & {"Duplicates", "Conflicting labels"}

    relabel(client, repeat.second, "incorrect")
    assert "The labels conflict" in client.get(reverse("duplicates", args=[item.pk])).text
    assert "Conflicting labels" in health(client, item)[1]


@pytest.mark.slow
def test_a_conflict_is_kept_only_by_someone_who_saw_it_and_stays_in_health(client, item, repeat):
    relabel(client, repeat.second, "incorrect")
    assert decide(client, "keep_pair", repeat, labels="correct/correct").status_code == 409

    decide(client, "keep_pair", open_pairs(item).get())
    assert not open_pairs(item)
    assert "See the pairs that you kept" in health(client, item)[0].text


@pytest.mark.slow
def test_kept_pairs_are_listed_and_can_be_reopened(client, item, repeat):
    url = reverse("duplicates", args=[item.pk])
    decide(client, "keep_pair", repeat)
    assert "Kept pairs (1)" in client.get(url).text
    assert list(client.get(url, {"show": "kept"}).context["page"]) == [repeat]

    decide(client, "reopen_pair", repeat)
    assert list(client.get(url).context["page"]) == [repeat]


@pytest.mark.slow
def test_two_tabs_cannot_remove_both_sides_of_a_pair(client, item, repeat):
    decide(client, "remove_from_pair", repeat, remove="first")
    second = decide(client, "remove_from_pair", repeat, remove="second")
    assert (second.status_code, list(item.responses.kept())) == (409, [repeat.second])
    assert "already been removed" in second.text


def test_health_gives_no_good_news_of_responses_that_it_has_not_compared(client, item):
    add(item, DOWN, "correct")
    add(item, DOWN, "incorrect")
    topics = {each.topic for each in client.get(reverse("set_health", args=[item.pk])).context["findings"]}
    assert "Not yet compared" in topics and "Conflicting labels" not in topics


@pytest.mark.slow
def test_an_upgrade_classifies_stored_pairs_again_and_keeps_decisions(item):
    add(item, DOWN, "correct")
    add(item, UP, "incorrect")
    do_jobs()
    item.pairs.update(kind="duplicate", both_kept=True)
    migration = import_module("datasets.migrations.0003_classify_pairs_again")
    migration.classify_pairs_again(apps, connection.schema_editor())
    assert item.pairs.values_list("kind", "both_kept").get() == ("meaning_differs", True)


@pytest.mark.slow
def test_pairs_are_flagged_with_their_kind_and_keeping_both_is_remembered(client, item):
    add(item, DOWN, "correct"), add(item, UP, "incorrect"), add(item, "idk", "incorrect")
    do_jobs()
    url, pair = reverse("duplicates", args=[item.pk]), open_pairs(item).get()
    page = client.get(url).text
    assert "Meaning differs" in page and "<ins>down </ins>" in page and "<ins>up </ins>" in page
    decide(client, "keep_pair", pair)
    add(item, "Something about triangles", "incorrect")
    do_jobs()
    assert not open_pairs(item) and item.responses.kept().count() == 4


@pytest.mark.slow
def test_each_text_is_embedded_once_and_again_only_when_edited(client, item, owner, monkeypatch):
    embedded = []
    monkeypatch.setattr(
        check_work, "encode", lambda model, texts: embedded.extend(texts) or encode(model, texts)
    )
    add(item, DOWN, "correct")
    do_jobs()
    twin = add(item, UP, "incorrect")
    do_jobs()
    item.workspace.similarity_threshold = 0.6
    item.workspace.save()
    assert "Comparing responses" in open_as_a_browser(client, "duplicates", item).text
    do_jobs()
    assert len(embedded) == 2 and twin.embeddings.get().model_name.endswith("all-MiniLM-L6-v2")
    change_response(
        twin, edition=1, label="incorrect", content=Content("1", "Triangles have sides"), by=owner
    )
    do_jobs()
    assert len(embedded) == 3 and not open_pairs(item)


@pytest.mark.slow
def test_health_names_conflicts_and_old_labels_until_they_are_dealt_with(client, item):
    first = add(item, DOWN, "correct")
    add(item, DOWN.upper() + ".", "partial")
    save_version(item, criteria=["Something stricter"], edition=1, by=None)
    page, troubles = health(client, item)
    assert troubles >= {"Balance", "Conflicting labels", "Age of labels"}
    assert f'href="{reverse("response", args=[first.pk])}?' in page.text
    decide(client, "remove_from_pair", open_pairs(item).get(), remove="second")
    client.post(reverse("confirm_labels", args=[item.pk]), {"version": 2})
    assert not health(client, item)[1] & {"Conflicting labels", "Age of labels"}


@pytest.mark.slow
def test_health_warns_when_length_gives_the_label_away(client, item):
    for number in range(25):
        add(item, f"{DOWN}, and I checked it {number} times on paper", "correct")
        add(item, f"guess {number}", "incorrect")
    assert "Length" in health(client, item)[1]


@pytest.mark.slow
def test_a_model_that_cannot_be_opened_is_named_on_the_page(client, item, settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    add(item, DOWN, "correct")
    do_jobs()
    assert "could not be downloaded or opened" in client.get(reverse("duplicates", args=[item.pk])).text


@pytest.mark.slow
def test_the_similar_command_gives_positions_and_kinds(tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(f"explanation\nidk\n{DOWN}\n\n{UP}\n")
    [pair] = json.loads(cdp("similar", sheet, "--json").stdout)["pairs"]
    assert (pair["a"], pair["b"], pair["kind"]) == (1, 2, "meaning_differs") and pair["similarity"] > 0.85


@pytest.mark.slow
def test_health_asks_for_its_survey_by_a_post_and_only_once(client, item):
    add(item, DOWN, "correct")
    do_jobs()
    client.get(reverse("set_health", args=[item.pk]))
    assert item.jobs.count() == 1

    assert "Checking the set" in open_as_a_browser(client, "set_health", item).text
    url = reverse("start_check", args=[item.pk])
    client.post(url, {"survey": "1"})
    do_jobs()
    assert client.post(url, {"survey": "1"})["HX-Refresh"] == "true"
    assert item.jobs.count() == 2
