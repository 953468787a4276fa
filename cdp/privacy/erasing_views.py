from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.privacy.copies import find_copies
from cdp.privacy.erasing import Erasure, erase_listed
from cdp.privacy.records import counted
from cdp.refusal import Refusal
from critique.models import Case
from datasets.models import Response
from proctor.access import get_conversation

ALREADY_ERASED = "That was already erased. Nothing more was changed."


def erase_response(request: Request, response_id: int) -> HttpResponse:
    response = get_object_or_404(Response, pk=response_id)
    back = reverse("responses", args=[response.item_id])
    return _erase_page(request, response.item.workspace_id, response.lineage, back)


def erase_conversation(request: Request, conversation_id: int) -> HttpResponse:
    conversation = get_conversation(request, conversation_id)
    item = conversation.bot.item
    back = reverse("conversations", args=[item.pk])
    return _erase_page(request, item.workspace_id, conversation.lineage, back)


def erase_case(request: Request, case_id: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=case_id)
    back = reverse("lab_cases", args=[case.workspace_id])
    return _erase_page(request, case.workspace_id, case.lineage, back)


def _erase_page(request: Request, workspace_id: int, lineage: UUID, back: str) -> HttpResponse:
    """Lists what would be erased, and erases it when that list is sent back."""
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    ticked = set(request.POST.getlist("copy"))
    refusal = None

    if request.method == "POST":
        listed = request.POST.get("listed", "")
        try:
            _report(request, erase_listed(workspace, lineage, listed=listed, ticked=ticked, by=request.user))
            return redirect(back)
        except Refusal as error:
            refusal = error

    copies = find_copies(workspace, lineage)
    if not copies.certain.records:
        messages.info(request, ALREADY_ERASED)
        return redirect(back)

    # A list that is shown again keeps the admin's choices, and ticks nothing for them.
    if not refusal:
        ticked = {copy.key for copy in copies.guessed if copy.is_likely}
    context = {
        "copies": copies,
        "certain_count": counted(copies.certain.records),
        "likely": [copy for copy in copies.guessed if copy.is_likely],
        "possible": [copy for copy in copies.guessed if not copy.is_likely],
        "ticked": ticked,
        "refusal": refusal,
        "back": back,
    }
    return render(request, "pages/erase.html", context)


def _report(request: Request, erasure: Erasure) -> None:
    if not erasure.erased:
        messages.info(request, ALREADY_ERASED)
        return

    erased = counted(record for copy in erasure.erased for record in copy.records)
    messages.success(request, f"Erased {erased}. Earlier exports and backups still hold the text.")

    if left := counted(record for copy in erasure.left for record in copy.records):
        messages.warning(request, f"Not erased, as not ticked: {left} with the same words.")
    if versions := erasure.quoting_versions:
        named = "; ".join(f"version {version.number} of “{version.item}”" for version in versions)
        messages.warning(request, f"Not erased: criteria that share a phrase with the text ({named}).")
