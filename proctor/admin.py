from django.contrib import admin

from cdp.ui.admin import ReadOnlyAdmin
from proctor.models import Conversation, Link


@admin.register(Link)
class LinkAdmin(ReadOnlyAdmin):
    list_display = ["name", "bot__item", "expires_at", "revoked", "created_by"]
    list_select_related = ["bot__item", "created_by"]


@admin.register(Conversation)
class ConversationAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "bot__item", "outcome", "flag", "erased", "created_at"]
    list_filter = ["outcome", "flag"]
    list_select_related = ["bot__item"]
