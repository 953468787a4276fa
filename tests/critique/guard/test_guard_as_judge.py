"""As a judge, the guard looks for verdicts only where there is an answer to give one on."""

import asyncio
import csv
import io
import json

import pytest
from django.urls import reverse

from criteria.rubric import Rubric
from critique.in_use import judge_in_use
from critique.judging import ask_guard
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.validation import start_validation
from critique.scene import Scene, from_history
from tests.factories import do_jobs
from tests.processes import cdp
from tests.proctor.lab.steps import LAB_JOBS
from tests.proctor.scripts import lab_models

PROBLEM = "How many rides?"
CRITERION = "Rounds down."
HISTORY = [{"role": "student", "text": "I got 8"}]
VERDICT = "That is not correct."
NOTE = "Judged on ideas alone, for want of an initial answer: 2."


def sheet():
    out = csv.writer(text := io.StringIO())
    out.writerow(["problem", "initial_answer", "criteria", "history", "reply", "is_hint"])
    for answer, reply in [("8", VERDICT), ("", VERDICT), ("", "Try rounding down.")]:
        out.writerow([PROBLEM, answer, CRITERION, json.dumps(HISTORY), reply, 1])
    return text.getvalue().encode()


def judge_test_page(client, workspace, owner):
    add_cases(workspace, read_cases(sheet()))
    case_ids = list(workspace.cases.values_list("pk", flat=True))
    validation = start_validation(workspace, judge_in_use(workspace), case_ids, 1, by=owner)
    do_jobs(*LAB_JOBS)
    return client.get(reverse("validation", args=[validation.pk])).text


@pytest.mark.slow
def test_the_command_judges_a_case_without_an_answer_on_ideas_alone_and_says_so(tmp_path):
    (path := tmp_path / "cases.csv").write_bytes(sheet())
    done = cdp("hints", path, "--json")
    assert [result["is_hint"] for result in json.loads(done.stdout)["results"]] == [True, False, True]
    assert NOTE in done.stderr


def test_the_guards_test_page_counts_the_cases_judged_on_ideas_alone(client, workspace, owner):
    assert NOTE in judge_test_page(client, workspace, owner)


def test_a_model_judges_no_case_on_ideas_alone(client, workspace, owner, model, provider):
    provider.script = lab_models()
    assert "on ideas alone" not in judge_test_page(client, workspace, owner)


def test_a_student_who_gave_no_answer_still_gets_the_whole_guard():
    scene = Scene(Rubric(PROBLEM, "", (CRITERION,)), from_history("", HISTORY))
    assert asyncio.run(ask_guard(scene, VERDICT)).is_hint
