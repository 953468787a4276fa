"""Every route, as every kind of caller."""

import pytest

from cdp.accounts.models import ApiToken, User
from cdp.accounts.tokens import revoke_tokens_of
from cdp.api.v1 import api as described_api
from tests.api.calling import Caller, caller_for, failure
from tests.api.routes import ANYONE, CALLERS, YES, every_route, methods_by_name, path_of, served_names
from tests.visits import writes

SECRETS = ("39 credits", "whole numbers", "take 0")


def test_every_route_is_known_here_and_described(ids):
    assert served_names() == every_route(ids).keys(), "Say in every_route who may call each new route"
    assert served_names() == methods_by_name().keys()


@pytest.mark.slow
def test_every_route_admits_exactly_those_whom_it_should(ids, attempt, owner, colleague, rater, outsider):
    callers = [
        *map(caller_for, (owner, colleague, rater, outsider)),
        *(caller_for(user, scoring_only=True) for user in (owner, rater)),
    ]

    for name, route in every_route(ids).items():
        for who, caller, expected in zip(CALLERS, callers, route.admits, strict=True):
            reply = attempt(caller, name, route)
            outcome = YES if reply.status_code < 300 else reply.status_code
            assert outcome == expected, f"{name} as {who}: {reply.content}"
            if outcome != YES:
                assert reply.json().keys() == {"code", "message"}
                assert not [secret for secret in SECRETS if secret in reply.text], name


def test_a_teachers_token_reaches_no_more_than_a_raters(ids, attempt, teacher):
    callers = {"rater": caller_for(teacher), "rater's scoring token": caller_for(teacher, scoring_only=True)}
    for name, route in every_route(ids).items():
        for like, caller in callers.items():
            status = attempt(caller, name, route).status_code
            assert (YES if status < 300 else status) == route.admits[CALLERS.index(like)], name


def test_no_route_admits_a_caller_without_a_working_token(ids, attempt, owner, colleague):
    revoked = caller_for(owner)
    revoke_tokens_of(owner)
    deactivated = caller_for(colleague)
    User.objects.filter(pk=colleague.pk).update(is_active=False)
    signed_in = Caller(None)
    signed_in.client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    by_digest = Caller(ApiToken.objects.first().digest)

    for name, route in every_route(ids).items():
        for caller in (Caller(None), Caller("cdp_guess"), revoked, deactivated, signed_in, by_digest):
            reply = attempt(caller, name, route)
            assert failure(reply) == (401, "bad_token"), name
            assert reply["WWW-Authenticate"] == "Bearer"


def test_a_former_members_token_finds_nothing_in_that_workspace(ids, attempt, colleague):
    caller = caller_for(colleague)
    colleague.memberships.all().delete()

    for name, route in every_route(ids).items():
        if route.admits != ANYONE:
            assert failure(attempt(caller, name, route)) == (404, "not_found"), name
    assert caller.get("/workspaces").json()["results"] == []


def test_a_site_admins_token_has_no_more_than_their_memberships(ids, attempt, outsider):
    User.objects.filter(pk=outsider.pk).update(is_site_admin=True)
    assert attempt(caller_for(outsider), "read_item", every_route(ids)["read_item"]).status_code == 404


def test_the_document_says_truly_which_routes_take_a_scoring_token(ids):
    paths = described_api.get_openapi_schema()["paths"].values()
    said = {each["operationId"]: each["x-admits-scoring-tokens"] for path in paths for each in path.values()}
    scoring_token = CALLERS.index("scoring token")
    assert said == {name: route.admits[scoring_token] == YES for name, route in every_route(ids).items()}


def test_no_get_writes_once_the_tokens_use_is_noted(ids, api):
    api.get("/workspaces")
    paths = {name: path_of(name, ids) for name, method in methods_by_name().items() if method == "get"}
    assert writes(api.get, paths) == {}
