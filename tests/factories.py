"""Small items and responses, and a scripted scorer that goes by key words."""

import json
import uuid

from cdp.jobs.driver import drive
from cdp.jobs.models import Job
from cdp.transfer.item_files import ItemFile, create_item
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses
from scoring.models import Run
from scoring.runs import start_run
from tests.provider import content, user_text

PASSWORD = "seven rides of five"
CRITERIA = ["Says that rides come in whole numbers.", "Says that one more ride goes over the credits."]
KEYWORDS = ["whole", "over"]
WORDING = {
    "correct": "Rides are whole and more goes over",
    "partial": "Rides are whole",
    "incorrect": "I guessed",
}


def make_item(workspace, **fields):
    described = {
        "title": "Rides",
        "problem": "How many rides fit in 39 credits?",
        "answer": "7",
        "criteria": CRITERIA,
    }
    return create_item(workspace, ItemFile(**described | fields), by=None)


def add(item, explanation, label, answer="7", origin=Origin.WRITTEN):
    return add_responses(item, [(Content(answer, explanation), label)], origin=origin, by=None)[0]


def fill(item, each, start=0):
    """Responses that the scripted scorer marks exactly as they are labelled."""
    labelled = [
        (Content("7", f"{text}, take {number}"), label)
        for number in range(start, start + each)
        for label, text in WORDING.items()
    ]
    return add_responses(item, labelled, origin=Origin.WRITTEN, by=None)


def scores(*met, quote="", reason="Because.", flag="none"):
    verdicts = {
        f"criterion_{n}": {"quote": quote, "reason": reason, "met": each} for n, each in enumerate(met, 1)
    }
    return verdicts | {"flag": flag}


def asked_for(body):
    return body["response_format"]["json_schema"]["schema"]["properties"]


def scores_by_keyword(body):
    if "ready" in asked_for(body):
        return content({"ready": True})
    if "explanation" in asked_for(body):
        return content(dict.fromkeys(asked_for(body), "7") | {"explanation": f"A draft, {uuid.uuid4().hex}"})
    said = " ".join(turn.get("student", "") for turn in json.loads(user_text(body))["conversation"])
    return content(scores(*(word in said for word in KEYWORDS[: len(asked_for(body)) - 1])))


def run_now(item, choice, **options):
    """Starts a run, and does its job in this thread."""
    run = start_run(item, choice, by=None, **options)
    drive(run.job_id)
    return Run.objects.get(pk=run.pk)


def do_jobs(*kinds):
    """Does every waiting job, or those of some kinds, in this thread."""
    waiting = Job.objects.filter(state__in=Job.ACTIVE).order_by("pk")
    while job := (waiting.filter(kind__in=kinds) if kinds else waiting).first():
        drive(job.pk)
