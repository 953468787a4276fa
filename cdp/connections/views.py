"""Model connections, for site admins."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, require_site_admin
from cdp.connections import editing
from cdp.connections.choices import available_models, lapsed_defaults
from cdp.connections.forms import ConnectionForm, DefaultsForm
from cdp.connections.models import Connection
from cdp.llm.providers import DATA_RULES, PROVIDERS, provider_behind
from cdp.refusal import Refusal


def connection_list(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = DefaultsForm(request.POST or None)
    if form.is_valid():
        editing.set_defaults(form.cleaned_data, by=request.user)
        messages.success(request, "The default models are saved.")
        return redirect("connections")

    available = available_models()
    context = {
        "lapsed": lapsed_defaults(available),
        "form": form,
        "connections": Connection.objects.exclude(base_url=""),
        "providers": PROVIDERS,
        "warnings": sorted({choice.shutdown_warning for choice in available} - {""}),
    }
    return render(request, "connections/list.html", context)


def new_connection(request: Request, provider: str) -> HttpResponse:
    require_site_admin(request.user)
    if provider not in PROVIDERS:
        raise Http404
    return _edit(request, Connection(provider=provider, is_unproven=True))


def edit_connection(request: Request, connection_id: int) -> HttpResponse:
    require_site_admin(request.user)
    return _edit(request, get_object_or_404(Connection, pk=connection_id))


@require_POST
def test_connection(request: Request, connection_id: int) -> HttpResponse:
    require_site_admin(request.user)
    return _test(request, get_object_or_404(Connection, pk=connection_id))


def _edit(request: Request, connection: Connection) -> HttpResponse:
    form = ConnectionForm(request.POST or None, connection)
    if form.is_valid():
        try:
            saved = editing.save_connection(connection, by=request.user, **form.answers)
        except Refusal as refusal:
            form.show_refusal(refusal)
        else:
            return _test(request, saved) if saved.is_active else redirect("connections")
    return render(request, "connections/form.html", {"form": form, "connection": connection})


def _test(request: Request, connection: Connection) -> HttpResponse:
    for works, message in editing.check_connection(connection, by=request.user):
        messages.add_message(
            request, messages.SUCCESS if works else messages.ERROR, f"{connection}: {message}"
        )

    # The form stated the rule of the preset, which may not be the vendor at this address.
    vendor = provider_behind(connection.provider, connection.base_url)
    if vendor != connection.provider:
        messages.warning(request, f"{connection}: {DATA_RULES[vendor]}")
    return redirect("connections")
