from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from cdp.ui.translating import speak_as_addressed


def page_of_origin(request: HttpRequest, otherwise: str = "") -> str:
    """The address of our page that a form was sent from, or else `otherwise` or the home page."""
    came_from = request.headers.get("Referer", "")
    if url_has_allowed_host_and_scheme(came_from, request.get_host()):
        return came_from
    return otherwise or reverse("home")


def expired_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    speak_as_addressed(request)
    return render(request, "ui/expired_form.html", {"back": page_of_origin(request)}, status=403)
