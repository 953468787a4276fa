"""Items, their criteria and their responses."""

import pytest
from django.urls import reverse

from datasets.content import Content
from datasets.models import Origin, Response
from datasets.responses import add_responses
from items.models import Figure, Item
from tests.api.calling import failure
from tests.api.routes import FULL_RESPONSE, ITEM
from tests.factories import CRITERIA, add, fill, make_item, run_now
from tests.visits import count_queries


@pytest.fixture
def items(workspace):
    return f"/workspaces/{workspace.pk}/items"


@pytest.fixture
def responses(item):
    return f"/items/{item.pk}/responses"


def test_an_item_is_added_with_its_criteria_once_and_found_by_its_own_id(api, items, client):
    first, again = (api.post(items, ITEM | {"criteria": CRITERIA}) for _ in range(2))

    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()
    assert (first.json()["version"], first.json()["state"]) == (1, "draft")
    assert api.get(items, external_id="q-1").json()["results"] == [first.json()]
    assert CRITERIA[0] in client.get(reverse("criteria", args=[first.json()["id"]])).text
    assert failure(api.post(items, ITEM | {"criteria": ["Other"]})) == (409, "already_here")


def test_an_own_id_belongs_to_one_item(api, items, item):
    api.post(items, ITEM)
    assert failure(api.post(items, ITEM | {"title": "Other"})) == (409, "id_taken")
    assert failure(api.patch(f"/items/{item.pk}", {"edition": 1, "external_id": "q-1"})) == (409, "id_taken")


def test_an_edit_changes_only_what_is_sent_and_never_overwrites_a_colleagues(api, item):
    path = f"/items/{item.pk}"
    edited = api.patch(path, {"edition": 1, "title": "Fair\u00a0rides", "answer": "7\r\nrides"}).json()

    assert (edited["problem"], edited["answer"], edited["edition"]) == (item.problem, "7\nrides", 2)
    assert failure(api.patch(path, {"edition": 1, "title": "Mine"})) == (409, "stale_edit")
    assert api.patch(path, {"title": "Mine"}).json()["field"] == "edition"
    assert api.get(path).json() == edited


def test_tags_and_the_owner_are_set_with_the_rest_or_not_at_all(api, items, colleague, rater):
    added = api.post(
        items, ITEM | {"tags": ["Ratio", "Year 7"], "owner_email": colleague.email.upper()}
    ).json()
    assert (sorted(added["tags"]), added["owner"]) == (["Ratio", "Year 7"], colleague.name)

    path, edit = f"/items/{added['id']}", {"edition": added["edition"]}
    refused = api.patch(path, edit | {"title": "New", "tags": [], "owner_email": rater.email})
    assert failure(refused) == (409, "not_a_creator")
    assert api.patch(path, edit).json() == added

    assert sorted(api.patch(path, edit | {"tags": ["ratio", "Money"]}).json()["tags"]) == ["Money", "Ratio"]
    assert api.patch(path, edit | {"tags": []}).json()["tags"] == []
    assert api.patch(path, edit | {"tags": ["x" * 41]}).json()["field"] == "tags[0]"


@pytest.mark.parametrize("change", [{"title": " "}, {"grade": "8" * 21}, {"figure_description": ""}])
def test_the_forms_rules_hold(api, item, change):
    figure = Figure.objects.create(content=b"", media_type="image/png")
    Item.objects.update(figure=figure, figure_description="A map")

    assert [api.patch(f"/items/{item.pk}", change | {"edition": 1}).json()["field"]] == list(change)
    assert api.patch(f"/items/{item.pk}", {"edition": 1, "grade": 8}).json()["has_figure"]


def test_an_archived_item_is_listed_apart_and_cannot_be_changed(api, items, item):
    path = f"/items/{item.pk}"
    assert api.post(f"{path}/archive").json()["state"] == "archived"

    assert (api.get(items).json()["count"], api.get(items, archived=True).json()["count"]) == (0, 1)
    assert failure(api.patch(path, {"edition": 1, "title": "New"})) == (409, "archived")
    assert failure(api.post(f"{path}/versions", {"edition": 1, "criteria": ["A"]})) == (409, "archived")
    assert api.post(f"{path}/restore").json()["state"] == "draft"


def test_saving_criteria_adds_a_version_and_keeps_each_criterions_id(api, item):
    path = f"/items/{item.pk}/versions"
    swapped = {"edition": 1, "criteria": CRITERIA[::-1], "note": "Swapped"}
    first, again = api.post(path, swapped), api.post(path, swapped)

    assert (first.status_code, again.status_code) == (201, 200)
    assert (first.json()["criterion_ids"], first.json()["author"]) == ([2, 1], "Owner")
    assert [each["number"] for each in api.get(path).json()["results"]] == [2, 1]
    assert api.get(f"{path}/1").json()["criteria"] == CRITERIA
    assert failure(api.post(path, {"edition": 1, "criteria": ["Mine"]})) == (409, "stale_edit")
    for criteria in ([], [" "], ["A"] * 8, ["A" * 4001]):
        assert failure(api.post(path, {"edition": 2, "criteria": criteria})) == (422, "invalid")


def test_a_response_comes_back_as_it_was_sent_and_is_added_once(api, responses):
    first, again = api.post(responses, FULL_RESPONSE), api.post(responses, FULL_RESPONSE)

    assert (first.status_code, again.status_code) == (201, 200)
    assert {name: first.json()[name] for name in FULL_RESPONSE} == FULL_RESPONSE
    assert api.get(responses).json()["results"] == [first.json()]


def test_adding_one_response_never_overwrites_another(api, responses):
    api.post(responses, FULL_RESPONSE)
    api.post(responses, {"explanation": "I guessed", "label": "incorrect"})

    assert failure(api.post(responses, FULL_RESPONSE | {"label": "partial"})) == (409, "already_here")
    assert failure(api.post(responses, {"explanation": "I guessed", "label": "correct"}))[0] == 409
    assert [each.label for each in Response.objects.order_by("pk")] == ["correct", "incorrect"]


def test_importing_adds_updates_by_own_id_and_says_what_it_did(api, item, responses):
    add(item, "I guessed", "incorrect", answer="")
    sent = [{"external_id": number, "explanation": f"Take {number}", "label": "partial"} for number in (1, 2)]
    api.post(f"{responses}/import", {"responses": sent})

    sent[0]["label"] = "correct"
    sent += [{"explanation": "I guessed", "label": "correct"}, {"follow_ups": [["Why?", "It fits"]]}]
    done = api.post(f"{responses}/import", {"responses": sent}).json()

    assert done == {
        "added": 1,
        "updated": 1,
        "unchanged": 2,
        "edited": [],
        "withheld": 0,
        "other_labels": [2],
    }
    assert api.get(responses, external_id=1).json()["results"][0]["label"] == "correct"


def test_an_import_replaces_an_edit_only_when_asked(api, responses):
    sent = {"explanation": "I guessed", "label": "incorrect", "external_id": "a"}
    added = api.post(responses, sent).json()
    api.patch(f"/responses/{added['id']}", {"edition": 1, "label": "partial"})
    assert failure(api.post(responses, sent)) == (409, "already_here")

    for replace_edits, label in ((False, "partial"), (True, "incorrect")):
        done = api.post(f"{responses}/import", {"responses": [sent], "replace_edits": replace_edits}).json()
        assert (done["edited"], api.get(responses).json()["results"][0]["label"]) == ([0], label)


def test_an_import_reads_raters_and_groups_as_a_sheets_are_read(api, item, responses):
    votes = {"A": "correct", "B": "partial", "C": "correct"}
    sent = [{"explanation": name, "rater_labels": votes, "groups": {"Form": name}} for name in ("7b", "7B")]
    api.post(f"{responses}/import", {"responses": sent})
    assert [(each.label, each.groups) for each in item.responses.all()] == [("correct", {"Form": "7b"})] * 2

    names = [{"explanation": "Yes", "groups": {"Name": f"Student {number}"}} for number in range(101)]
    assert (
        api.post(f"{responses}/import", {"responses": names}).json()["field"] == "responses[100].groups.Name"
    )


def test_an_import_with_one_id_twice_stores_nothing(api, item, responses):
    sent = [{"external_id": "a", "explanation": text} for text in ("One", "Two")]
    assert api.post(f"{responses}/import", {"responses": sent}).status_code == 409
    assert not item.responses.exists()


def test_a_response_is_labelled_reworded_removed_and_put_back(api, item, responses):
    path = f"/responses/{add(item, 'Rides are whole', 'partial').pk}"

    assert api.patch(path, {"edition": 1, "label": "correct"}).json()["explanation"] == "Rides are whole"
    assert failure(api.patch(path, {"edition": 1, "label": "incorrect"})) == (409, "stale_edit")
    reworded = api.patch(path, {"edition": 2, "explanation": "Whole"}).json()
    assert (reworded["initial_answer"], reworded["label"]) == ("7", "correct")
    assert api.patch(path, {"edition": 3, "explanation": "", "initial_answer": ""}).status_code == 422
    assert api.patch(path, {"edition": 3, "label": None}).json()["label"] is None

    assert api.post(f"{path}/remove").json()["removed"]
    assert (api.get(responses).json()["count"], api.get(responses, show="removed").json()["count"]) == (0, 1)
    assert not api.post(f"{path}/put-back").json()["removed"]


def test_a_sealed_response_is_out_of_reach(api, item, responses):
    secret = {"explanation": "Zugzwang", "label": "correct", "external_id": "s-1"}
    assert api.post(f"{responses}/import", {"responses": [secret], "sealed": True}).json()["added"] == 1
    sealed = Response.with_sealed.get(sealed=True)
    other = add(item, "Open", "partial", answer="")

    for query in ({"q": "Zugzwang"}, {"external_id": "s-1"}, {"show": "correct"}):
        assert api.get(responses, **query).json()["count"] == 0
    assert api.get(f"/responses/{sealed.pk}").status_code == 404
    assert api.patch(f"/responses/{sealed.pk}", {"edition": 1, "label": "partial"}).status_code == 404
    for alike in (secret, secret | {"external_id": "s-2"}, secret | {"explanation": "Other"}):
        assert failure(api.post(responses, alike)) == (409, "withheld")
    assert failure(api.patch(f"/responses/{other.pk}", {"edition": 1, "explanation": "zugzwang"}))[0] == 409
    assert [each.explanation for each in Response.with_sealed.order_by("pk")] == ["Zugzwang", "Open"]


def test_following_next_gives_every_row_once_with_the_filter_kept(api, item, responses):
    fill(item, 5)
    page = api.get(responses, show="correct", limit=2).json()
    seen = page["results"]
    while page["next"]:
        page = api.client.get(page["next"]).json()
        seen += page["results"]

    assert [each["explanation"][-6:] for each in seen] == [f"take {number}" for number in range(5)]
    assert api.get(responses, limit=1001).json()["field"] == "limit"


def test_no_lists_queries_grow_with_its_rows(api, workspace, item, items, responses, model, owner):
    def grow(step):
        add_responses(item, [(Content("7", f"Take {step}"), "correct")], origin=Origin.WRITTEN, by=owner)
        api.post(f"/items/{item.pk}/versions", {"edition": step, "criteria": [f"Says {step}."]})
        fill(other := make_item(workspace), 1)
        run_now(other, model)
        run = run_now(item, model)
        lists = [items, responses, f"/items/{item.pk}/versions", f"/items/{item.pk}/runs"]
        return [
            count_queries(lambda path=path: api.get(path)) for path in [*lists, f"/runs/{run.pk}/results"]
        ]

    assert grow(1) == grow(2) == grow(3)
