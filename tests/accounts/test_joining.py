import re
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.joining import first_admin_path, invite
from cdp.accounts.models import Invitation, Role, User
from tests.factories import PASSWORD

ACCOUNT = {"name": "Newcomer", "email": "New@Example.org", "password": PASSWORD}


def signs_in(email, password):
    return Client().post(reverse("sign_in"), {"username": email, "password": password}).status_code == 302


def test_the_first_admin_link_works_once(db):
    link = first_admin_path()
    assert Client().post(reverse("first_admin", args=["guess"]), ACCOUNT).status_code == 404
    assert "Try the demo" in Client().post(link, ACCOUNT, follow=True).text
    assert Client().post(link, ACCOUNT | {"email": "second@example.org"}).status_code == 404
    admin = User.objects.get()
    assert admin.is_site_admin and admin.memberships.get().role == Role.ADMIN


def test_a_weak_password_is_refused(db):
    assert "too common" in Client().post(first_admin_path(), ACCOUNT | {"password": "password123"}).text
    assert not User.objects.exists()


def test_an_invitation_admits_one_person_in_its_role(client, workspace):
    page = client.post(reverse("members", args=[workspace.pk]), {"role": Role.RATER}, follow=True).text
    link = re.search(r"/join/[\w-]+/", page)[0]
    assert link.split("/")[2] not in str(Invitation.objects.values())
    Client().post(link, ACCOUNT)
    assert Client().post(link, ACCOUNT | {"email": "second@example.org"}).status_code == 404
    joined = workspace.memberships.get(user__email="new@example.org")
    assert joined.role == Role.RATER and not joined.user.is_site_admin


def test_someone_with_an_account_joins_by_confirming(client_of, workspace, owner, outsider):
    link = invite(workspace=workspace, role=Role.CREATOR, note="", by=owner)
    assert "already has an account" in Client().post(link, ACCOUNT | {"email": outsider.email.upper()}).text
    client_of(outsider).get(link)
    assert workspace not in outsider.workspaces
    client_of(outsider).post(link)
    assert workspace in outsider.workspaces


@pytest.mark.parametrize(
    "how", ["expired", "withdrawn", "inviter removed", "inviter deactivated", "inviter demoted in admin"]
)
def test_an_ended_invitation_admits_nobody(client, workspace, colleague, how):
    colleague.memberships.update(role=Role.ADMIN)
    link = invite(workspace=workspace, role=Role.ADMIN, note="", by=colleague)
    assert Client().get(link).status_code == 200

    if how == "expired":
        Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    elif how == "withdrawn":
        client.post(reverse("revoke_invitation", args=[workspace.pk, Invitation.objects.get().pk]))
    elif how == "inviter deactivated":
        User.objects.filter(pk=colleague.pk).update(is_active=False)
    elif how == "inviter demoted in admin":
        colleague.memberships.update(role=Role.CREATOR)
    else:
        client.post(reverse("remove_member", args=[workspace.pk, colleague.memberships.get().pk]))
    assert Client().post(link, ACCOUNT).status_code == 404
    assert not User.objects.filter(name="Newcomer").exists()


@pytest.mark.parametrize("how", ["reactivated", "promoted", "invited"])
def test_an_admin_who_returns_does_not_revive_their_invitations(
    client, client_of, owner, workspace, colleague, how
):
    colleague.memberships.update(role=Role.ADMIN)
    link = invite(workspace=workspace, role=Role.ADMIN, note="", by=colleague)

    if how == "reactivated":
        User.objects.filter(pk=colleague.pk).update(is_active=False)
        User.objects.filter(pk=owner.pk).update(is_site_admin=True)
        account = {"name": colleague.name, "email": colleague.email, "is_active": "on"}
        no_changes = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
        client.post(reverse("admin:accounts_user_change", args=[colleague.pk]), account | no_changes)
    elif how == "promoted":
        colleague.memberships.update(role=Role.CREATOR)
        url = reverse("change_member", args=[workspace.pk, colleague.memberships.get().pk])
        client.post(url, {"role": Role.ADMIN})
    else:
        colleague.memberships.all().delete()
        client_of(colleague).post(invite(workspace=workspace, role=Role.ADMIN, note="", by=owner))

    assert colleague.memberships.active_admins().exists()
    assert Client().get(link).status_code == 404


def test_sending_the_invitation_form_again_makes_no_second_link(client, workspace):
    url = reverse("members", args=[workspace.pk])
    sent = {"once": client.get(url).context["form"]["once"].value(), "role": Role.RATER}
    [link] = {link for _ in range(2) for _, link in client.post(url, sent, follow=True).context["links"]}

    client.post(reverse("revoke_invitation", args=[workspace.pk, Invitation.objects.get().pk]))
    assert "was withdrawn" in client.post(url, sent, follow=True).text
    assert Client().get(link).status_code == 404


def test_only_its_maker_is_shown_an_invitations_link(client, client_of, workspace, colleague):
    colleague.memberships.update(role=Role.ADMIN)
    page = client.post(reverse("members", args=[workspace.pk]), {"role": Role.RATER}).url
    assert "/join/" in client.get(page).text
    assert "/join/" not in client_of(colleague).get(page).text


def test_a_member_uses_an_invitation_only_for_a_higher_role(client, client_of, workspace, owner, rater):
    link = invite(workspace=workspace, role=Role.CREATOR, note="", by=owner)
    assert "still unused" in client.post(link).text
    assert owner.memberships.get().role == Role.ADMIN

    client_of(rater).post(link)
    assert rater.memberships.get().role == Role.CREATOR
    assert Client().get(link).status_code == 404


def test_withdrawing_a_used_invitation_says_who_joined(client, workspace, owner):
    Client().post(invite(workspace=workspace, role=Role.RATER, note="", by=owner), ACCOUNT)
    url = reverse("revoke_invitation", args=[workspace.pk, Invitation.objects.get().pk])
    assert "Newcomer has already joined" in client.post(url, follow=True).text


def test_a_workspace_keeps_its_last_active_admin(client, workspace, owner, colleague):
    colleague.memberships.update(role=Role.ADMIN)
    User.objects.filter(pk=colleague.pk).update(is_active=False)
    url = reverse("change_member", args=[workspace.pk, owner.memberships.get().pk])
    assert "needs an admin" in client.post(url, {"role": Role.CREATOR}, follow=True).text
    assert owner.memberships.get().role == Role.ADMIN


def test_guessing_locks_that_account_however_the_email_is_spelt(owner, colleague):
    assert signs_in(owner.email.upper(), PASSWORD)
    for attempt in range(5):
        assert not signs_in(owner.email[:attempt].upper() + owner.email[attempt:], "wrong")
    assert not signs_in(owner.email, PASSWORD)
    assert signs_in(colleague.email, PASSWORD)


def test_changing_a_password_needs_the_old_one(client, owner):
    new = {"new_password1": "a new long phrase", "new_password2": "a new long phrase"}
    client.post(reverse("change_password"), new | {"old_password": "wrong"})
    assert signs_in(owner.email, PASSWORD)
    client.post(reverse("change_password"), new | {"old_password": PASSWORD})
    assert signs_in(owner.email, "a new long phrase")


@pytest.mark.parametrize("source", ["email", "command", "admin"])
def test_a_reset_link_works_once(client, colleague, settings, mailoutbox, capsys, source):
    if source == "email":
        settings.EMAIL_HOST = "127.0.0.1"
        Client().post(reverse("ask_for_reset"), {"email": colleague.email})
        text = mailoutbox[0].body
    elif source == "command":
        call_command("reset_link", colleague.email)
        text = capsys.readouterr().out
    else:
        chosen = {"action": "make_reset_links", "_selected_action": colleague.pk}
        text = client.post(reverse("admin:accounts_user_changelist"), chosen).text
    link, visitor = re.search(r"/password/reset/\w+/[\w-]+/", text)[0], Client()
    visitor.post(
        visitor.get(link).url, {"new_password1": "a new long phrase", "new_password2": "a new long phrase"}
    )
    assert signs_in(colleague.email, "a new long phrase")
    assert "no longer works" in Client().get(link, follow=True).text


def test_with_no_mail_server_the_reset_page_says_whom_to_ask(owner, mailoutbox):
    assert "ask a site admin" in Client().post(reverse("ask_for_reset"), {"email": owner.email}).text
    assert not mailoutbox


def test_a_signed_out_fragment_request_gets_no_page_to_swap_in(db):
    response = Client().get("/", headers={"HX-Request": "true"})
    assert (response.status_code, response.content) == (401, b"")
