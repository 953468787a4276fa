from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from items.access import get_item
from scoring.models import Proposal, Run


def get_run(request: Request, run_id: int, **only: object) -> Run:
    run = get_object_or_404(Run.objects.select_related("job", "version"), pk=run_id, **only)
    run.item = get_item(request, run.item_id)
    return run


def get_proposal(request: Request, proposal_id: int) -> Proposal:
    """Only one that has wording to act on."""
    proposal = get_object_or_404(Proposal.objects.exclude(criteria=[]), pk=proposal_id)
    proposal.run = get_run(request, proposal.run_id)
    return proposal
