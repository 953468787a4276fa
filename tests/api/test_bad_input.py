"""What is wrong with a request is said in JSON, and never breaks the server."""

import json

import pytest
from django.db import OperationalError

from cdp.api import auth
from tests.api.calling import Caller, failure
from tests.api.routes import every_route, ids_in_path

ODD_VALUES = ["a\0b", "\ud800", " ", "x" * 30_000, 2**63, -(2**70), None, [], {}]


def variants(sent, odd):
    """`sent`, with each of its values and keys in turn replaced."""
    yield odd
    if isinstance(sent, list):
        for position, each in enumerate(sent):
            yield from ([*sent[:position], new, *sent[position + 1 :]] for new in variants(each, odd))
    if isinstance(sent, dict):
        for key, each in sent.items():
            yield from (sent | {key: new} for new in variants(each, odd))
            if isinstance(odd, str):
                yield {(odd if name == key else name): value for name, value in sent.items()}


@pytest.mark.slow
def test_no_odd_value_in_any_field_of_any_route_is_a_server_error(ids, attempt, api):
    for name, route in every_route(ids).items():
        for odd in ODD_VALUES:
            bodies = [json.dumps(body) for body in variants(route.body, odd)] if route.body else []
            as_bytes = str(odd).encode(errors="surrogatepass")
            changed = [route._replace(body=body) for body in bodies]
            changed += [route._replace(query=route.query | {key: as_bytes}) for key in route.query]

            for each in changed:
                reply = attempt(api, name, each)
                assert reply.status_code < 500, (name, each)
                assert reply.status_code < 400 or reply.json()["message"]


def test_an_id_that_no_database_could_hold_is_not_found(ids, attempt, api):
    for name, route in every_route(ids).items():
        for key in ids_in_path(name):
            for odd in (0, -1, 2**63, -(2**70), 10**40):
                assert attempt(api, name, route, **{key: odd}).status_code == 404, (name, odd)
            assert attempt(api, name, route, **{key: "x"}).json()["field"] == key


@pytest.mark.parametrize(
    ("second", "field"),
    [
        ({"explanation": "Yes", "label": "right"}, "responses[1].label"),
        ({"explanation": "Yes", "lable": "correct"}, "responses[1].lable"),
        ({"explanation": "a\0b"}, "responses[1].explanation"),
        ({"explanation": " "}, "responses[1].explanation"),
        ({"explanation": "x" * 15_000, "initial_answer": "y" * 15_000}, "responses[1].explanation"),
        ({"explanation": "Yes", "follow_ups": [{"question": "Why?"}]}, "responses[1].follow_ups[0].reply"),
        ({"explanation": "Yes", "rater_labels": {"A": "maybe"}}, "responses[1].rater_labels.A"),
        ({"explanation": "Yes", "criterion_labels": {"": {"9": True}}}, "responses[1].criterion_labels"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, item, second, field):
    reply = api.post(f"/items/{item.pk}/responses/import", {"responses": [{"explanation": "Fine"}, second]})

    assert failure(reply) == (422, "invalid")
    assert reply.json()["field"] == field
    assert reply.json()["message"].startswith(f"{field}: ")
    assert not item.responses.exists()


@pytest.mark.parametrize("body", [b"{", b"title=A", b'{"title": NaN}', b'"\xff"', b"[" * 5000])
def test_a_body_that_is_not_json_is_said_to_be_so(api, workspace, body):
    assert failure(api.post(f"/workspaces/{workspace.pk}/items", body)) == (400, "bad_json")


def test_a_misspelt_filter_is_refused_rather_than_ignored(api, item):
    assert api.get(f"/items/{item.pk}/responses", label="correct").json()["field"] == "label"


def test_each_route_has_a_size_limit_and_importing_has_the_larger(api, item):
    many = {"responses": [{"explanation": f"{number} " + "x" * 19_000} for number in range(120)]}

    assert failure(api.post(f"/items/{item.pk}/responses", many)) == (413, "too_large")
    assert api.post(f"/items/{item.pk}/responses/import", many).json()["added"] == 120
    assert failure(api.post(f"/items/{item.pk}/responses/import", b" " * 21 * 2**20)) == (413, "too_large")


@pytest.mark.parametrize("path", ["/api/v1/nothing", "/api/v1/workspaces/", "/api/v2/workspaces", "/api/"])
def test_an_unknown_address_is_json(db, path):
    client = Caller(None).client
    assert failure(client.get(path)) == failure(client.post(path)) == (404, "unknown_address")


def test_the_wrong_method_is_json_and_names_the_right_ones(api, item):
    reply = api.send("delete", f"/items/{item.pk}")
    assert failure(reply) == (405, "wrong_method")
    assert set(reply["Allow"].split(", ")) == {"GET", "PATCH"}


@pytest.mark.parametrize(
    ("error", "expected"), [(OperationalError, (503, "unavailable")), (KeyError, (500, "server_error"))]
)
def test_an_outage_or_a_bug_is_json_that_gives_nothing_away(api, monkeypatch, error, expected):
    def fail(secret):
        raise error(secret)

    monkeypatch.setattr(auth, "recognise", fail)
    api.client.raise_request_exception = False
    reply = api.get("/workspaces")

    assert failure(reply) == expected
    assert "cdp_" not in reply.text


def test_replies_set_no_cookie_and_are_never_cached(api):
    reply = api.get("/workspaces")
    assert not reply.cookies
    assert "no-store" in reply["Cache-Control"]
