from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.pages.erasing import JobsUnderWay, erase
from datasets.views import get_response
from items.models import Item
from proctor.views import get_conversation


@require_POST
def erase_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    return _erase(request, response.item, response.lineage, "responses")


@require_POST
def erase_conversation(request: Request, conversation_id: int) -> HttpResponse:
    conversation = get_conversation(request, conversation_id)
    return _erase(request, conversation.bot.item, conversation.lineage, "conversations")


def _erase(request: Request, item: Item, lineage: UUID, page: str) -> HttpResponse:
    try:
        erase(get_workspace(request, item.workspace_id, Role.ADMIN), lineage)
    except JobsUnderWay as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "Erased, with every copy here. Earlier exports and backups still hold it.")
    return redirect(page, item.pk)
