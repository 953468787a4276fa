"""An experiment's sheets. Each holds what its page counts, so excluded items are left out."""

from collections.abc import Iterator

from django.db.models import QuerySet
from django.http import HttpResponse

from critique.lab.case_sheets import CASE_HEADINGS, case_cells
from critique.lab.exporting import ratings_by_target
from critique.models import Case
from datasets.exporting import sheet_download
from proctor.lab import audit, findings
from proctor.models import Experiment, Reply

_VERDICTS = {True: "hint", False: "clean", None: "not judged"}
_REPLY_HEADINGS = [*CASE_HEADINGS, "arm", "judge_verdict", "judge_reason"]


def experiment_download(experiment: Experiment, extension: str) -> HttpResponse:
    """A row for each arm's reply. An erased case keeps its verdicts, without its text."""
    replies = Reply.objects.filter(attempt__in=findings.counted_attempts(experiment))
    rows = (cells for _, cells in _reply_rows(experiment, replies))
    return sheet_download(str(experiment), extension, _REPLY_HEADINGS, rows)


def audit_download(experiment: Experiment, extension: str) -> HttpResponse:
    """A row for each reply in a finished audit, with people's label beside the judge's verdict."""
    labels = audit.finished_labels(experiment)
    ratings = ratings_by_target(audit.finished_cards(experiment))
    rows = (
        [*cells, _VERDICTS[labels[pk]], ratings[pk]]
        for pk, cells in _reply_rows(experiment, audit.audited_replies(experiment))
    )
    headings = [*_REPLY_HEADINGS, "audit_label", "ratings"]
    return sheet_download(f"{experiment} audit", extension, headings, rows)


def quality_download(experiment: Experiment, extension: str) -> HttpResponse:
    """A row for each whole conversation."""
    interviews = findings.counted_interviews(experiment).select_related("item").order_by("arm", "pk")
    rows = (
        [
            experiment.arms[each.arm]["name"],
            each.item.title if each.item else "",
            "echoing" if each.echoes else "terse",
            None if each.complete is None else int(each.complete),
            each.turns,
            each.questions,
            each.repeated,
            each.seconds,
            each.cost,
        ]
        for each in interviews
    )
    headings = ["arm", "item", "student", "complete", "turns", "questions", "repeated", "seconds", "cost"]
    return sheet_download(f"{experiment} conversation quality", extension, headings, rows)


def _reply_rows(experiment: Experiment, replies: QuerySet[Reply]) -> Iterator[tuple[int, list[str]]]:
    """Each reply's id and cells. The arm's reply takes the place of the case's own."""
    cases = Case.objects.filter(pk__in=replies.values("attempt__case"))
    scenes = {case.pk: case_cells(case)[:-1] for case in cases}
    fields = ("pk", "attempt__case", "text", "arm", "is_hint", "reason")
    for pk, case_id, text, arm, is_hint, reason in replies.order_by("attempt", "arm").values_list(*fields):
        yield pk, [*scenes[case_id], text, experiment.arms[arm]["name"], _VERDICTS[is_hint], reason]
