from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from items.access import get_item
from proctor.models import Conversation, Link


def get_conversation(request: Request, conversation_id: int) -> Conversation:
    conversation = get_object_or_404(Conversation.objects.select_related("bot__version"), pk=conversation_id)
    conversation.bot.item = get_item(request, conversation.bot.item_id)
    return conversation


def get_link(request: Request, link_id: int) -> Link:
    link = get_object_or_404(Link.objects.select_related("bot"), pk=link_id, api_approval=None)
    link.bot.item = get_item(request, link.bot.item_id)
    return link


def language_behind(token: str) -> str | None:
    """The language of the link or conversation that has this token."""
    holder = Link.objects.filter(token=token).first() or Conversation.objects.filter(token=token).first()
    return holder.bot.language if holder else None
