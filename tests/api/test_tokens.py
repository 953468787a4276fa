import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.joining import password_reset_path
from cdp.accounts.models import ApiToken
from tests.api.calling import Caller, caller_for
from tests.factories import PASSWORD

NEW_PASSWORD = {"new_password1": "eight rides of four", "new_password2": "eight rides of four"}


def token_in(page):
    found = re.search(r"cdp_[0-9a-f]{48}", page.text)
    return found and found[0]


def works(caller):
    return caller.get("/workspaces").status_code == 200


def test_a_token_is_shown_once_and_stored_only_as_a_digest(client, workspace):
    secret = token_in(client.post(reverse("api_tokens"), {"name": "Gradebook"}))

    assert works(Caller(secret))
    page = client.get(reverse("api_tokens"))
    assert token_in(page) is None
    assert "Gradebook" in page.text
    assert f"Ends in {secret[-4:]}" in page.text
    assert secret[4:-4] not in str([*ApiToken.objects.values(), *client.session.items()])


def test_a_double_click_makes_one_token_and_a_later_reload_does_not_show_it(client):
    form = {"name": "Gradebook", "once": "abc"}
    first, second = (token_in(client.post(reverse("api_tokens"), form)) for _ in range(2))
    assert first == second

    ApiToken.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    page = client.post(reverse("api_tokens"), form, follow=True, headers={"Referer": "/tokens/"})
    assert token_in(page) is None
    assert "cannot be shown again" in page.text
    assert ApiToken.objects.count() == 1


def test_the_form_offers_a_token_that_is_limited_to_scoring(client):
    assert re.search(r'name="scoring_only"[^>]* checked', client.get(reverse("api_tokens")).text)
    secret = token_in(client.post(reverse("api_tokens"), {"name": "Quiz", "scoring_only": "on"}))
    assert Caller(secret).get("/workspaces").json()["code"] == "scoring_only"


def test_revoking_stops_a_token_at_once(client, api):
    url = reverse("revoke_token", args=[ApiToken.objects.get().pk])

    assert "is revoked" in client.post(url, follow=True).text
    assert not works(api)
    assert "was already revoked" in client.post(url, follow=True).text


def test_use_is_noted_at_most_hourly(api):
    def last_used():
        api.get("/workspaces")
        return ApiToken.objects.get().last_used_at

    first = last_used()
    assert first is not None
    assert last_used() == first
    ApiToken.objects.update(last_used_at=first - timedelta(hours=2))
    assert last_used() > first


@pytest.mark.parametrize("keep", [True, False])
def test_a_new_password_revokes_tokens_unless_they_are_kept(client, api, colleague, keep):
    colleagues = caller_for(colleague)
    form = NEW_PASSWORD | {"old_password": PASSWORD} | ({"keep_tokens": "on"} if keep else {})
    page = client.post(reverse("change_password"), form, follow=True)

    assert works(api) == keep
    assert ("your API tokens are revoked" in page.text) != keep
    assert works(colleagues)


def test_a_reset_by_link_revokes_tokens(client_of, owner, api):
    visitor = client_of(None)
    form_url = visitor.get(password_reset_path(owner)).url
    assert "Keep my 1 API token working" in visitor.get(form_url).text

    visitor.post(form_url, NEW_PASSWORD)
    assert not works(api)


def test_reactivating_an_account_brings_no_token_back(client, colleague):
    caller = caller_for(colleague)
    form = {
        "name": colleague.name,
        "email": colleague.email,
        "memberships-TOTAL_FORMS": 0,
        "memberships-INITIAL_FORMS": 0,
    }
    for active in ({}, {"is_active": "on"}):
        saved = client.post(reverse("admin:accounts_user_change", args=[colleague.pk]), form | active)
        assert saved.status_code == 302
    assert not works(caller)


def test_a_site_admin_can_revoke_anyones_token_and_sees_no_digest(client, colleague):
    caller = caller_for(colleague)
    token = ApiToken.objects.get()
    assert token.digest not in client.get(reverse("admin:accounts_apitoken_change", args=[token.pk])).text

    chosen = {"action": "revoke", "_selected_action": token.pk}
    client.post(reverse("admin:accounts_apitoken_changelist"), chosen)
    assert not works(caller)


def test_the_command_prints_a_token_and_nothing_else(owner, workspace):
    out, err = StringIO(), StringIO()
    call_command("token", "OWNER@example.org", stdout=out, stderr=err)

    assert re.fullmatch(r"cdp_\w+\n", out.getvalue())
    assert err.getvalue() == ""
    assert works(Caller(out.getvalue().strip()))


def test_the_command_refuses_an_unknown_or_deactivated_person(owner):
    owner.is_active = False
    owner.save()
    for email in ("nobody@example.org", owner.email):
        with pytest.raises(CommandError, match=email) as refused:
            call_command("token", email)
        assert refused.value.returncode == 2
    assert not ApiToken.objects.exists()
