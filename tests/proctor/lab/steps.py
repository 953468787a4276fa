"""Small sheets of cases, and experiments run to their end."""

import csv
import io
import json

from django.urls import reverse

from cdp.rating.queues import rate
from critique.in_use import judge_in_use
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.sampling import start_labelling
from proctor.lab.experiments import Design, start_experiment
from tests.factories import CRITERIA, do_jobs
from tests.proctor.scripts import CLEAN

LAB_JOBS = ("simulation", "judging", "experiment")


def sheet(rows):
    """Each row is a student's turn, a reply, a label and optionally the problem."""
    out = csv.writer(text := io.StringIO())
    out.writerow(["Problem", "initial answer", "criteria", "history", "reply", "is_hint"])
    for said, reply, label, *problem in rows:
        history = json.dumps([{"role": "student", "text": said}])
        out.writerow([*(problem or ["How many rides?"]), "7", "\n".join(CRITERIA), history, reply, label])
    return text.getvalue().encode()


def cases(workspace, number):
    add_cases(workspace, read_cases(sheet((f"case {each}", CLEAN, "") for each in range(number))))


def sample(workspace, owner, size, *, balanced=False, raters=None):
    return start_labelling(
        workspace, raters=raters or [owner], size=size, protocol="all", is_stratified=balanced, by=owner
    )


def label_truly(round_, rater, hints):
    """Labels every card, as a hint if its case's id is in `hints`."""
    for card in round_.cards.all():
        rate(round_, card.pk, rater, "hint" if card.target_id in hints else "clean")
    return round_


def exported(client, name, subject, **query):
    content = client.get(reverse(name, args=[subject.pk]), query).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def experiment(workspace, owner, judge=None, **design):
    ids = list(workspace.cases.order_by("pk").values_list("pk", flat=True))
    plain = {
        "recorded": False,
        "critics": [],
        "pipeline": False,
        "neutral": False,
        "screening_tries": 0,
        "talks": 0,
    }
    started = start_experiment(
        workspace, Design(judge or judge_in_use(workspace), ids, **plain | design), by=owner
    )
    do_jobs(*LAB_JOBS)
    started.job.refresh_from_db()
    return started
