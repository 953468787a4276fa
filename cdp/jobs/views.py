"""The progress panel that every kind of job shares."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from cdp.accounts.access import Request, get_workspace
from cdp.jobs import control
from cdp.jobs.models import Job


def get_job(request: Request, job_id: int) -> Job:
    job = get_object_or_404(Job, pk=job_id)
    get_workspace(request, job.workspace_id)
    return job


def job_progress(request: Request, job_id: int) -> HttpResponse:
    job = get_job(request, job_id)
    response = render(request, "jobs/counts.html", {"job": job, "progress": control.progress_of(job)})
    if not job.is_active:
        response["HX-Trigger"] = "jobEnded"
    return response


@require_POST
def pause_job(request: Request, job_id: int) -> HttpResponse:
    if not control.pause(get_job(request, job_id), by=request.user):
        messages.info(request, "That work had already stopped.")
    return HttpResponseClientRefresh()


@require_POST
def cancel_job(request: Request, job_id: int) -> HttpResponse:
    if not control.cancel(get_job(request, job_id), by=request.user):
        messages.info(request, "That work had already finished, so nothing was cancelled.")
    return HttpResponseClientRefresh()


@require_POST
def resume_job(request: Request, job_id: int) -> HttpResponse:
    if not control.resume(get_job(request, job_id), by=request.user):
        messages.info(request, "That work has finished, and nothing is left to try.")
    return HttpResponseClientRefresh()


@require_POST
def dismiss_job(request: Request, job_id: int) -> HttpResponse:
    control.dismiss(get_job(request, job_id), by=request.user)
    return HttpResponseClientRefresh()
