"""The latest result against the professional checklist, and criterion by criterion."""

from typing import Any

from django.http import HttpResponse

from cdp.accounts.access import Request
from cdp.rating.unblinding import still_blind
from cdp.ui.paging import page_of
from datasets.second_labels import rounds_of
from scoring.evidence.checklist import Checklist
from scoring.evidence.counts import count_evidence
from scoring.evidence.criteria import CriterionFigures, disagreements, most_often_wrong
from scoring.evidence.labels import Rated, rated_results
from scoring.models import Run
from scoring.signoff.confirmation import looks
from scoring.signoff.standing import Standing
from scoring.views.access import render_result, with_latest_result

GROUPS_A_PAGE = 25
DISAGREEMENTS_A_PAGE = 10


@with_latest_result
def show_evidence(request: Request, run: Run, standing: Standing) -> HttpResponse:
    look = looks(run.item).filter(revealed=False).exclude(readiness="").first()
    shown = look if look and request.GET.get("set") == "sealed" else run
    rated = rated_results(shown)
    checklist = Checklist(count_evidence(shown, rated), standing.rests_on(shown))

    unlabelled = run.item.responses.unreviewed().exclude(rater_labels={}, criterion_labels={})
    context = {
        "shown_run": shown,
        "look": look,
        "checklist": checklist,
        "groups": page_of(request, checklist.shown_groups, GROUPS_A_PAGE, name="groups"),
        "undecided": 0 if shown.is_sealed else unlabelled.count(),
    }
    if checklist.criteria and not shown.is_sealed:
        context |= _disagreements(request, run, checklist.criteria, rated)
    return render_result(request, "evidence/page.html", standing, **context)


def _disagreements(
    request: Request, run: Run, criteria: list[CriterionFigures], rated: list[Rated]
) -> dict[str, Any]:
    """A page of the disagreements on the criterion that was asked for, or else on the worst."""
    asked_for = [each for each in criteria if str(each.counts.number) == request.GET.get("criterion")]
    chosen = (asked_for or most_often_wrong(criteria) or criteria)[0].counts

    page = page_of(request, disagreements(rated, chosen), DISAGREEMENTS_A_PAGE)
    results = run.results.filter(position__in=[each.position for each in page])
    by_position = {result.position: result for result in results}
    ticked_in = rounds_of(run.item).filter(has_ticks=True, is_open=True, raters=request.user)
    return {
        "chosen": chosen,
        "page": page,
        "rows": [(each, by_position[each.position]) for each in page],
        "to_unblind": still_blind(ticked_in, request.user) if page else [],
    }
