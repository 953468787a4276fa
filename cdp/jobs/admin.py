from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from cdp.jobs import control
from cdp.jobs.models import Job, Worker
from cdp.refusal import Refusal
from cdp.ui.admin import ReadOnlyAdmin


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    """Acts as CDP itself: Django admin has let a site admin in, who need not belong to the workspace."""

    list_display = ["__str__", "workspace", "state", "model_names", "calls", "cost", "created_at", "cause"]
    list_filter = ["state", "kind", "workspace"]
    list_select_related = ["workspace"]
    actions = ["cancel", "resume"]

    @admin.action(description="Cancel")
    def cancel(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            control.cancel(job, by=None)

    @admin.action(description="Resume")
    def resume(self, request: HttpRequest, jobs: QuerySet[Job]) -> None:
        for job in jobs:
            try:
                control.resume(job, by=None)
            except Refusal as refusal:
                self.message_user(request, f"{job}: {refusal}", messages.ERROR)


@admin.register(Worker)
class WorkerAdmin(ReadOnlyAdmin):
    list_display = ["name", "seen_at"]
