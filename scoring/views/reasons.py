"""Asking the local model why, and watching for its answer."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from cdp.accounts.access import Request
from scoring.access import get_run
from scoring.models import Result
from scoring.reasons import KIND, explain_result


@require_GET
def show_reasons(request: Request, result_id: int) -> HttpResponse:
    return _render(request, _get_result(request, result_id))


@require_POST
def ask_reasons(request: Request, result_id: int) -> HttpResponse:
    result = _get_result(request, result_id)
    explain_result(result, by=request.user)
    return _render(request, result)


def _get_result(request: Request, result_id: int) -> Result:
    result = get_object_or_404(Result.objects, pk=result_id)
    result.run = get_run(request, result.run_id)
    return result


def _render(request: Request, result: Result) -> HttpResponse:
    return render(request, "scoring/record_verdicts.html", {"record": result, "kind": KIND})
