from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from items.access import get_item
from scoring.models import Run


def get_run(request: Request, run_id: int, **only: object) -> Run:
    run = get_object_or_404(Run.objects.select_related("job", "version"), pk=run_id, **only)
    run.item = get_item(request, run.item_id)
    return run
