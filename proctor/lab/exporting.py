from django.http import HttpResponse

from critique.case_sheets import CASE_HEADINGS, case_cells
from datasets.exporting import sheet_download
from proctor.models import Experiment, Reply

_VERDICTS = {True: "hint", False: "clean", None: "not judged"}


def experiment_download(experiment: Experiment, extension: str) -> HttpResponse:
    """A row for each arm's reply, which takes the place of the case's own."""
    scenes = {each.pk: case_cells(each.case)[:-1] for each in experiment.attempts.select_related("case")}
    replies = Reply.objects.filter(attempt__experiment=experiment, attempt__case__erased=False)
    values = replies.order_by("attempt", "arm").values_list("attempt", "text", "arm", "is_hint", "reason")
    rows = (
        [*scenes[attempt_id], text, experiment.arms[arm]["name"], _VERDICTS[is_hint], reason]
        for attempt_id, text, arm, is_hint, reason in values
    )
    headings = [*CASE_HEADINGS, "arm", "judge_verdict", "judge_reason"]
    return sheet_download(str(experiment), extension, headings, rows)
