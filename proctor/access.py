from django.conf import settings
from django.shortcuts import get_object_or_404
from django.utils.module_loading import import_string

from cdp.accounts.access import Request, require_role
from cdp.accounts.models import User
from items.access import get_item
from proctor.models import Conversation, Link


def get_conversation(request: Request, conversation_id: int) -> Conversation:
    conversation = get_object_or_404(Conversation.objects.select_related("bot__version"), pk=conversation_id)
    conversation.bot.item = get_item(request, conversation.bot.item_id)
    return conversation


def require_reader(by: User | None, conversation: Conversation) -> None:
    """Authorises an action on a conversation: by a creator, or for class work by the class's teacher."""
    if conversation.is_class_work:
        import_string(settings.CLASS_WORK_RULE)(by, conversation.link)
    else:
        require_role(by, conversation.bot.item.workspace_id)


def get_link(request: Request, link_id: int) -> Link:
    link = get_object_or_404(Link.objects.select_related("bot"), pk=link_id, api_approval=None)
    link.bot.item = get_item(request, link.bot.item_id)
    return link


def language_behind(token: str) -> str | None:
    """The language of the link or conversation that has this token."""
    link = Link.with_classes.filter(token=token).first()
    holder = link or Conversation.with_classes.filter(token=token).first()
    return holder.bot.language if holder else None
