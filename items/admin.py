from django.contrib import admin

from cdp.ui.admin import ReadOnlyAdmin
from items.models import Item


@admin.register(Item)
class ItemAdmin(ReadOnlyAdmin):
    list_display = ["title", "workspace", "standard_code", "grade", "updated_at", "archived_at"]
    list_filter = ["workspace", "grade"]
    list_select_related = ["workspace"]
    search_fields = ["title", "standard_code", "problem"]
