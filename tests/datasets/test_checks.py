import json

import pytest
from django.urls import reverse

from criteria.versions import save_version
from datasets import check_work
from datasets.checks import open_pairs
from datasets.content import Content
from datasets.encoder import encode
from datasets.responses import change_response
from tests.factories import add, do_jobs
from tests.processes import cdp

pytestmark = pytest.mark.django_db(transaction=True)

DOWN, UP = (f"I rounded {way} because the card must cover every ride" for way in ("down", "up"))


def health(client, item):
    do_jobs()
    client.get(reverse("set_health", args=[item.pk]))
    do_jobs()
    page = client.get(reverse("set_health", args=[item.pk]))
    return page, {finding.topic for finding in page.context["findings"] if finding.remedy}


def test_pairs_are_flagged_with_their_kind_and_keeping_both_is_remembered(client, item):
    add(item, DOWN, "correct"), add(item, UP, "incorrect"), add(item, "idk", "incorrect")
    do_jobs()
    url, pair = reverse("duplicates", args=[item.pk]), open_pairs(item).get()
    page = client.get(url).text
    assert "Meaning differs" in page and "<ins>down </ins>" in page and "<ins>up </ins>" in page
    client.post(url, {"pair": pair.pk})
    add(item, "Something about triangles", "incorrect")
    do_jobs()
    assert not open_pairs(item) and item.responses.kept().count() == 4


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
    assert client.get(reverse("duplicates", args=[item.pk])).context["job"]
    do_jobs()
    assert len(embedded) == 2 and twin.embeddings.get().model_name.endswith("all-MiniLM-L6-v2")
    change_response(
        twin, edition=1, label="incorrect", content=Content("1", "Triangles have sides"), by=owner
    )
    do_jobs()
    assert len(embedded) == 3 and not open_pairs(item)


def test_health_names_conflicts_and_old_labels_until_they_are_dealt_with(client, item):
    first = add(item, DOWN, "correct")
    add(item, DOWN.upper() + ".", "partial")
    save_version(item, criteria=["Something stricter"], edition=1, by=None)
    page, troubles = health(client, item)
    assert troubles >= {"Balance", "Conflicting labels", "Age of labels"}
    assert f'href="{reverse("response", args=[first.pk])}"' in page.text
    client.post(
        reverse("duplicates", args=[item.pk]), {"pair": open_pairs(item).get().pk, "remove": "second"}
    )
    client.post(reverse("confirm_labels", args=[item.pk]))
    assert not health(client, item)[1] & {"Conflicting labels", "Age of labels"}


def test_health_warns_when_length_gives_the_label_away(client, item):
    for number in range(25):
        add(item, f"{DOWN}, and I checked it {number} times on paper", "correct")
        add(item, f"guess {number}", "incorrect")
    assert "Length" in health(client, item)[1]


def test_a_model_that_cannot_be_opened_is_named_on_the_page(client, item, settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    add(item, DOWN, "correct")
    do_jobs()
    assert "could not be downloaded or opened" in client.get(reverse("duplicates", args=[item.pk])).text


def test_the_similar_command_gives_positions_and_kinds(tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text(f"explanation\nidk\n{DOWN}\n\n{UP}\n")
    [pair] = json.loads(cdp("similar", sheet, "--json").stdout)["pairs"]
    assert (pair["a"], pair["b"], pair["kind"]) == (1, 2, "meaning_differs") and pair["similarity"] > 0.85
