"""An item's language goes wherever the item does, and English-only models refuse it."""

import pytest
from django.urls import reverse

from cdp.connections.choices import LOCAL, ModelChoice
from cdp.connections.models import DefaultModel, ModelRole
from cdp.refusal import Refusal
from cdp.transfer.bank.exporting import bank_download
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.duplication import duplicate_item
from items.models import Item
from proctor.models import Conversation, Link
from proctor.places import start_trial
from scoring.bank.planning import plan_bank_run
from scoring.changes import changes_since
from scoring.checks.recheck import rechecks
from scoring.models import Run
from scoring.runs import start_run
from tests.api.calling import caller_for, failure
from tests.factories import fill, run_now
from tests.proctor.test_conversations import make_link
from tests.scoring.steps import post, text_of
from tests.transfer.bank.steps import ITEMS, ImportPage

ENGLISH_ONLY = "works only in English, and this item is in Spanish. Use a connected model."


def edit(client, item, **fields):
    item.refresh_from_db()
    post(
        client,
        "edit_item",
        item.pk,
        edition=item.edition,
        title=item.title,
        problem=item.problem,
        answer="7",
        **fields,
    )
    item.refresh_from_db()


def test_changing_the_language_outdates_runs_until_it_is_put_back(client, item, model):
    fill(item, 1)
    run = run_now(item, model)
    # As it was stored before items had languages.
    del run.frozen_rubric["language"]
    run.save()
    assert not changes_since(Run.objects.get())

    edit(client, item, language="es")
    assert changes_since(Run.objects.get()).item
    edit(client, item)
    assert item.language == "es"
    edit(client, item, language="en")
    assert not changes_since(Run.objects.get())


def test_copies_and_bundles_keep_it(spanish_item, item, workspace, owner, model):
    fill(spanish_item, 1)
    run_now(spanish_item, model)
    assert duplicate_item(spanish_item, with_untested=True, by=owner).language == "es"
    imported = import_bundle(workspace, read_bundle(export_bundle(spanish_item)[0]), by=owner)
    assert imported.language == imported.runs.get().rubric.language == "es"
    assert b"language" not in export_bundle(item)[0]


def test_a_banks_sheet_sets_it_and_gives_it_back(client, workspace):
    def with_languages(*cells):
        return [[*row, cell] for row, cell in zip(ITEMS, ["Language", *cells], strict=True)]

    ImportPage(client, workspace, ITEMS).confirm()
    ImportPage(client, workspace, with_languages("Español", "")).confirm()
    items = list(Item.objects.order_by("external_id"))
    assert [item.language for item in items] == ["es", "en"]
    assert b',"es",' in bank_download(workspace, items, "items").getvalue()
    assert (
        "Row 3 has the language “French”"
        in ImportPage(client, workspace, with_languages("es", "French")).text
    )


def test_the_api_sets_it_and_refuses_others(item, owner):
    api = caller_for(owner)
    items = f"/workspaces/{item.workspace_id}/items"
    made = api.post(items, {"title": "T", "problem": "P", "language": "es"}).json()
    assert api.patch(f"/items/{made['id']}", {"title": "U", "edition": 1}).json()["language"] == "es"
    assert api.post(items, {"title": "T", "problem": "P", "language": "fr"}).status_code == 422


def test_the_built_in_scorer_refuses_at_every_way_in(client, spanish_item, item, owner):
    fill(spanish_item, 1)
    fill(item, 1)
    assert ENGLISH_ONLY in text_of(client, "runs", spanish_item.pk)
    assert ENGLISH_ONLY in post(client, "runs", spanish_item.pk, scorer="builtin").text
    link = {"name": "Class", "days": 7, "most_conversations": 9, "most_turns": 4}
    assert ENGLISH_ONLY in client.post(reverse("links", args=[spanish_item.pk]), link).text
    with pytest.raises(Refusal, match=ENGLISH_ONLY):
        start_trial(spanish_item, token="t", answer="7", by=owner)
    assert failure(caller_for(owner).post(f"/items/{spanish_item.pk}/runs", {})) == (409, "english_only")
    assert not (Run.objects.exists() or Link.objects.exists() or Conversation.objects.exists())

    plan = plan_bank_run([spanish_item, item], [ModelChoice()])
    [(left_out, why)] = plan.left_out
    assert (left_out, [each.item for each in plan.due]) == (spanish_item, [item]) and ENGLISH_ONLY in why


def test_the_local_model_refuses_even_in_a_panel(spanish_item, model, local_model):
    fill(spanish_item, 1)
    for choices in ([LOCAL], [model, ModelChoice(model.connection, "other-model"), LOCAL]):
        with pytest.raises(Refusal, match=f"The local model {ENGLISH_ONLY}"):
            start_run(spanish_item, *choices, by=None)


def test_a_tested_item_keeps_its_scorer_when_the_defaults_are_english_only(
    client, spanish_item, workspace, model, local_model
):
    fill(spanish_item, 1)
    run_now(spanish_item, model)
    for role in (ModelRole.SCORER, ModelRole.PROCTOR):
        DefaultModel.objects.create(role=role, model=LOCAL.model)

    bot = make_link(client, spanish_item).bot
    assert (bot.scorer_pins, bot.reply_pins) == ([model.pin], [])
    assert "In Spanish, ProctorBot asks neutral questions only" in text_of(client, "links", spanish_item.pk)
    assert ENGLISH_ONLY in text_of(client, "other_models", spanish_item.pk)
    [recheck] = rechecks(workspace, LOCAL)
    assert ENGLISH_ONLY in recheck.refusal and not recheck.is_waiting
    assert client.get(reverse("runs", args=[spanish_item.pk])).status_code == 200
