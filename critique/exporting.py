import json
from collections import defaultdict

from django.http import HttpResponse

from cdp.accounts.models import Workspace
from cdp.rating.models import Rating
from critique import labels
from critique.case_sheets import CASE_HEADINGS, case_cells
from datasets.exporting import sheet_download


def cases_download(workspace: Workspace, extension: str) -> HttpResponse:
    final, ratings = labels.labels_of(workspace), _ratings_by_case(workspace)
    rows = (
        [
            *case_cells(case),
            int(final[case.pk]) if case.pk in final else None,
            "; ".join(ratings[case.pk]),
            case.source,
            json.dumps(case.persona) if case.persona else "",
        ]
        for case in workspace.cases.in_use().order_by("pk")
    )
    headings = [*CASE_HEADINGS, "is_hint", "ratings", "source", "persona"]
    return sheet_download(f"{workspace} hint cases", extension, headings, rows)


def _ratings_by_case(workspace: Workspace) -> dict[int, list[str]]:
    # Labels on a card that is still open stay blind.
    ratings = Rating.objects.filter(card__round__in=labels.rounds_of(workspace)).exclude(card__final_label="")
    rows = ratings.values_list("card__target_id", "rater__name", "label", "is_tie_break")
    found = defaultdict(list)
    for case_id, name, label, is_tie_break in rows:
        note = " (tie-break)" if is_tie_break else ""
        found[case_id].append(f"{name}: {label}{note}")
    return found
