from django.contrib import admin

from cdp.ui.admin import ReadOnlyAdmin
from datasets.models import Response


@admin.register(Response)
class ResponseAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "item", "label", "origin", "labelled_by", "archived_at"]
    list_filter = ["label", "origin"]
    list_select_related = ["item", "labelled_by"]
    search_fields = ["item__title", "explanation"]
