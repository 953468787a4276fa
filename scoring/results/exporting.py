"""A run's results as a spreadsheet."""

from django.db.models import F
from django.http import HttpResponse

from datasets.exporting import responses_download
from scoring.models import Result, Run
from scoring.results.filters import filtered_results

_VERDICTS = {True: "accepted", False: "rejected", None: "unscored"}


def results_download(run: Run, shown: str, extension: str) -> HttpResponse:
    """The results that the filter `shown` lists, in the run's own order."""
    numbers = range(1, len(run.rubric.criteria) + 1)
    headings = ["label", "verdict", "repeat", "flag", "error"]
    headings += [f"criterion_{number}_{part}" for number in numbers for part in ("met", "quote", "reason")]
    headings += ["origin", "lineage"]

    _, results = filtered_results(run, shown)
    rows = []
    for result in results.defer("raw_reply").annotate(lineage=F("response__lineage")).order_by("position"):
        cells = [*_outcome(result, len(numbers)), result.origin, str(result.lineage)]
        rows.append((result.content, cells))
    return responses_download(f"{run.item.title} {run}", extension, headings, rows)


def _outcome(result: Result, criteria_count: int) -> list[str | int]:
    verdict = _VERDICTS[result.complete]
    cells: list[str | int] = [result.label, verdict, int(result.is_repeat), result.flag, result.error]
    for each in result.verdicts:
        cells += [int(each["met"]), each["quote"], each["reason"]]
    return cells + ["", "", ""] * (criteria_count - len(result.verdicts))
