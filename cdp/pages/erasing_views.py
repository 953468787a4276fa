from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.pages.erasing import JobsUnderWay, erase
from critique.models import Case
from datasets.access import get_response
from proctor.access import get_conversation


@require_POST
def erase_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    return _erase(
        request, response.item.workspace_id, response.lineage, reverse("responses", args=[response.item_id])
    )


@require_POST
def erase_conversation(request: Request, conversation_id: int) -> HttpResponse:
    conversation = get_conversation(request, conversation_id)
    item = conversation.bot.item
    return _erase(request, item.workspace_id, conversation.lineage, reverse("conversations", args=[item.pk]))


@require_POST
def erase_case(request: Request, case_id: int) -> HttpResponse:
    case = get_object_or_404(Case, pk=case_id)
    return _erase(request, case.workspace_id, case.lineage, reverse("lab_cases", args=[case.workspace_id]))


def _erase(request: Request, workspace_id: int, lineage: UUID, back: str) -> HttpResponse:
    try:
        erase(get_workspace(request, workspace_id, Role.ADMIN), lineage)
    except JobsUnderWay as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "Erased, with every copy here. Earlier exports and backups still hold it.")
    return redirect(back)
