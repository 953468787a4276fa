from django.urls import reverse

from cdp.accounts.models import Role, Workspace


def opened(client, url):
    return {field.name: field.value() or "" for field in client.get(url).context["form"]}


def test_a_stale_settings_form_leaves_a_colleagues_cap_and_keeps_what_was_typed(client, workspace):
    url = reverse("workspace_settings", args=[workspace.pk])
    first, second = opened(client, url), opened(client, url)
    client.post(url, first | {"monthly_cost_cap": 20})
    page = client.post(url, second | {"name": "Algebra"})
    assert Workspace.objects.values_list("name", "monthly_cost_cap").get() == ("Maths", 20)
    assert "Monthly cap in US dollars: 20" in page.text and 'value="Algebra"' in page.text
    client.post(url, {field.name: field.value() for field in page.context["form"]} | {"monthly_cost_cap": 20})
    assert Workspace.objects.values_list("name", "monthly_cost_cap").get() == ("Algebra", 20)


def test_django_admin_leaves_no_workspace_without_an_admin(client, workspace, owner):
    fields = opened(client, reverse("workspace_settings", args=[workspace.pk]))
    inline = {"id": workspace.memberships.get().pk, "user": owner.pk, "role": Role.CREATOR}
    counts = {"memberships-TOTAL_FORMS": 1, "memberships-INITIAL_FORMS": 1}
    demoted = fields | counts | {f"memberships-0-{name}": value for name, value in inline.items()}
    page = client.post(reverse("admin:accounts_workspace_change", args=[workspace.pk]), demoted)
    assert "needs an admin" in page.text and workspace.memberships.get().role == Role.ADMIN
    client.post(reverse("admin:accounts_workspace_add"), fields | dict.fromkeys(counts, 0) | {"name": "New"})
    assert owner.memberships.get(workspace__name="New").role == Role.ADMIN
