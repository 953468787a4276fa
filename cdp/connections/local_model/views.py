"""The local model's panel, which replaces itself in whichever page shows it."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from cdp.accounts.access import Request
from cdp.connections.local_model import switching
from cdp.connections.local_model.panel import panel_context


def local_model_progress(request: Request) -> HttpResponse:
    context = panel_context(request.user)
    if request.htmx and context["offer"].is_on:
        # The lists of models elsewhere on the page have changed.
        return HttpResponseClientRefresh()
    return render(request, "connections/local_model.html", context)


@require_POST
def use_local_model(request: Request) -> HttpResponse:
    switching.ask_for_local_model(by=request.user)
    # A worker takes a second to notice, which is no cause for a warning.
    return render(request, "connections/local_model.html", panel_context(request.user) | {"waiting": ""})


@require_POST
def switch_off_local_model(request: Request) -> HttpResponse:
    switching.switch_off(by=request.user)
    return HttpResponseClientRefresh()
