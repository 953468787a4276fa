from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from cdp.jobs import control
from cdp.jobs.models import Connection, Job, Worker
from cdp.ui.admin import ReadOnlyAdmin


@admin.register(Connection)
class ConnectionAdmin(ReadOnlyAdmin):
    fields = ["name", "provider", "base_url", "model_names", "is_active"]
    list_display = [*fields]


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "workspace", "state", "model", "calls", "cost", "created_at", "cause"]
    list_filter = ["state", "kind", "workspace"]
    list_select_related = ["workspace"]
    actions = ["cancel", "resume"]

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            control.cancel(job)

    @admin.action(description="Resume")
    def resume(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            control.resume(job)


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin):
    list_display = ["name", "seen_at"]
