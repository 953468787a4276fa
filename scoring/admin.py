from django.contrib import admin

from cdp.ui.admin import ReadOnlyAdmin
from scoring.models import Approval, Result, Run


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["item", "__str__", "version", "scorer_name", "readiness", "job__created_at"]
    list_filter = ["readiness"]
    list_select_related = ["item", "version", "job"]
    search_fields = ["item__title"]
    ordering = ["-pk"]


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "label", "complete", "flag", "error"]
    list_filter = ["complete", "label", "flag"]
    search_fields = ["run__item__title"]
    ordering = ["-pk"]


@admin.register(Approval)
class ApprovalAdmin(ReadOnlyAdmin):
    list_display = ["item", "approved_by", "created_at", "reason"]
    list_select_related = ["item", "approved_by"]
