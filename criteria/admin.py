from django.contrib import admin

from cdp.ui.admin import ReadOnlyAdmin
from criteria.models import Version


@admin.register(Version)
class VersionAdmin(ReadOnlyAdmin):
    list_display = ["item", "number", "note", "author", "created_at"]
    list_select_related = ["item", "author"]
    search_fields = ["item__title", "note"]
    ordering = ["-created_at"]
