from django.http import HttpResponse

from datasets.exporting import responses_download
from scoring.models import Result, Run

_VERDICTS = {True: "accepted", False: "rejected", None: "unscored"}


def results_download(run: Run, extension: str) -> HttpResponse:
    numbers = range(1, len(run.rubric.criteria) + 1)
    headings = ["label", "verdict", "repeat", "flag", "error"]
    headings += [f"criterion_{number}_{part}" for number in numbers for part in ("met", "quote", "reason")]
    rows = [(result.content, _cells(result)) for result in run.results.defer("raw_reply")]
    return responses_download(f"{run.item.title} {run}", extension, headings, rows)


def _cells(result: Result) -> list[str | int]:
    cells: list[str | int] = [result.label, _VERDICTS[result.complete], int(result.is_repeat), result.flag]
    cells.append(result.error)
    for verdict in result.verdicts:
        cells += [int(verdict["met"]), verdict["quote"], verdict["reason"]]
    return cells
