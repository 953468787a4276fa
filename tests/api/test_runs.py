"""Runs, their results and figures, and the approval."""

import json

import pytest

from cdp.jobs.control import cancel
from scoring.models import Approval, Run
from scoring.signoff.confirmation import start_confirmation
from tests.api.calling import failure
from tests.factories import CRITERIA, add, do_jobs, fill, run_now
from tests.processes import cdp
from tests.scoring.steps import SECRET, add_sealed


@pytest.fixture
def runs(item, model):
    fill(item, 2)
    return f"/items/{item.pk}/runs"


def finished(api, run):
    do_jobs("scoring")
    return api.get(f"/runs/{run['id']}").json()


def test_a_run_is_estimated_started_watched_and_read(api, item, runs, provider):
    wrong = add(item, "Whole rides go over, whole", "incorrect")
    assert api.get(f"{runs}/estimate").json().items() >= {"calls": 7, "models": ["test-model"]}.items()

    started = api.post(runs)
    path = f"/runs/{started.json()['id']}"
    assert (started.status_code, started.json()["state"], started.json()["readiness"]) == (
        202,
        "queued",
        None,
    )
    assert "No worker is running" in started.json()["progress"]["cause"]
    assert failure(api.get(f"{path}/figures")) == (409, "under_way")

    done = finished(api, started.json())
    assert (done["state"], done["calls"], done["progress"]["done"], done["is_current"]) == (
        "done",
        7,
        7,
        True,
    )
    assert api.get(f"{path}/figures").json().items() >= {"tp": 2, "fn": 0, "fp": 1, "tn": 4}.items()
    (result,) = api.get(f"{path}/results", show="fp").json()["results"]
    assert (result["response_id"], result["complete"]) == (wrong.pk, True)
    assert [verdict["met"] for verdict in result["verdicts"]] == [True, True]


def test_starting_twice_makes_one_run_and_an_edit_ends_its_claim(api, item, runs):
    first = finished(api, api.post(runs).json())
    assert api.post(runs).json()["id"] == first["id"]
    assert api.get(f"{runs}/estimate").json()["reused"] == 6
    assert api.get(f"{runs}/estimate", afresh=True).json()["calls"] == 6

    api.post(f"/items/{item.pk}/versions", {"edition": 1, "criteria": ["Other"]})
    assert [run["is_current"] for run in api.get(runs).json()["results"]] == [False]


def test_a_run_afresh_is_paid_for_once_for_each_idempotency_key(api, runs):
    def start(key):
        return finished(api, api.post(runs, {"afresh": True}, headers={"Idempotency-Key": key}).json())["id"]

    assert start("a") == start("a") != start("b")


def test_a_scorer_is_chosen_from_those_on_offer(api, workspace, runs):
    scorers = api.get(f"/workspaces/{workspace.pk}/scorers").json()["results"]
    default, other, builtin = (each["id"] for each in scorers)
    assert [each["is_default"] for each in scorers] == [True, False, False]

    assert api.post(runs, {"scorers": [other]}).json()["scorer"] == "other-model"
    assert api.get(f"{runs}/estimate", scorers=builtin).json()["cost"] == 0
    assert api.post(runs, {"scorers": ["local"]}).json()["field"] == "scorers[0]"
    assert api.post(runs, {"scorers": [default, other]}).json()["field"] == "scorers"


def test_a_run_needs_labelled_responses(api, item):
    assert failure(api.post(f"/items/{item.pk}/runs")) == (409, "no_responses")


def test_a_run_is_cancelled_and_resumed(api, runs):
    run = api.post(runs).json()

    assert api.post(f"/runs/{run['id']}/cancel").json()["state"] == "cancelled"
    assert api.get(f"/runs/{run['id']}/figures").json()["unscored"] == 6
    assert api.post(f"/runs/{run['id']}/resume").json()["state"] == "queued"
    assert finished(api, run)["state"] == "done"
    assert api.post(f"/runs/{run['id']}/cancel").json()["state"] == "done"


def test_the_workspaces_cap_pauses_a_run_and_says_so(api, workspace, runs):
    workspace.monthly_call_cap = 2
    workspace.save()
    run = finished(api, api.post(runs).json())

    assert run["state"] == "paused"
    assert run["calls"] <= 2
    assert "cap" in run["progress"]["cause"]


@pytest.mark.slow
def test_the_figures_are_those_that_cdp_score_prints(api, item, runs, provider, tmp_path):
    add(item, "Whole rides go over, whole", "incorrect")
    run = finished(api, api.post(runs).json())
    (tmp_path / "item.json").write_text(
        json.dumps({"problem": item.problem, "answer": "7", "criteria": CRITERIA})
    )
    rows = [f'7,"{each.explanation}",{each.label}' for each in item.responses.order_by("pk")]
    (tmp_path / "sheet.csv").write_text("\n".join(["initial_answer,explanation,label", *rows]))

    files = (tmp_path / "item.json", tmp_path / "sheet.csv")
    printed = json.loads(
        cdp("score", *files, "--json", "--model=test-model", OPENAI_BASE_URL=provider.url).stdout
    )
    del printed["results"]
    assert api.get(f"/runs/{run['id']}/figures").json() == printed


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_look_at_the_sealed_set_gives_only_its_final_totals(api, item, runs, model, owner):
    add_sealed(item)
    working = run_now(item, model)
    look = start_confirmation(working, by=owner)
    cancel(look.job, by=owner)
    assert failure(api.get(f"/runs/{look.pk}/figures")) == (409, "unfinished")

    api.post(f"/runs/{look.pk}/resume")
    do_jobs()
    assert api.get(f"/runs/{look.pk}/figures").json()["scored"] == 90
    assert failure(api.get(f"/runs/{look.pk}/results")) == (409, "sealed")
    for path in (f"/runs/{look.pk}", f"/runs/{look.pk}/figures", f"/runs/{working.pk}/results"):
        assert SECRET not in api.get(path).text


def test_approval_keeps_the_pages_rules_and_says_what_has_changed_since(api, item, runs):
    path = f"/items/{item.pk}/approval"
    assert failure(api.get(path)) == (404, "not_approved")
    run = api.post(runs).json()
    sent = {"run_id": run["id"], "reason": "For a pilot"}
    assert api.post(path, sent).status_code == 409

    finished(api, run)
    assert failure(api.post(path, {"run_id": run["id"]})) == (409, "needs_reason")
    assert api.post(path, sent | {"run_id": Run.objects.get().pk + 1}).json()["field"] == "run_id"
    approval = api.post(path, sent).json()
    assert api.post(path, sent).json() == approval
    assert (approval["id"], approval["approved_by"]) == (Approval.objects.get().pk, "Owner")
    assert (approval["criteria"], approval["doubts"]) == (CRITERIA, [])

    api.post(f"/items/{item.pk}/versions", {"edition": 1, "criteria": ["Other"]})
    assert api.get(path).json() == approval | {"doubts": ["reworded"]}
