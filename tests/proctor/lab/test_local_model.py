"""The hint lab with the local model in every role. The smallest model checks only the plumbing."""

import pytest
from django.urls import reverse

from cdp.connections.models import DefaultModel, ModelRole
from cdp.local.tasks import TooLong
from critique import judging, local_judging
from critique.in_use import Judge, judge_in_use
from critique.judge_prompts import save_prompt
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.validation import start_tests
from proctor.engine import questions
from proctor.lab.findings import MISSES_HINTS, SAME_READING, cautions, findings
from proctor.lab.simulation import start_simulation
from tests.factories import do_jobs
from tests.proctor.lab.steps import LAB_JOBS, experiment, sheet
from tests.proctor.scripts import CLEAN, LEAK


@pytest.fixture
def labelled(workspace):
    add_cases(workspace, read_cases(sheet([("I divided", LEAK, 1)])))


def test_the_local_judge_reads_by_default_and_its_page_says_so(
    client, workspace, owner, local_model, labelled
):
    judge = judge_in_use(workspace)
    assert (judge.choice, judge.prompt.name) == (local_model, "Sharper definition")

    client.force_login(owner)
    page = client.get(reverse("lab_judge", args=[workspace.pk]))
    assert page.context["form"].fields["prompts"].initial == [str(judge.prompt.pk)]
    assert "repeats" not in page.context["form"].fields
    assert "It gives reasons only with a prompt that reasons first." in page.text


def test_a_result_in_which_the_local_model_checks_itself_is_not_green(
    client, workspace, owner, local_model, monkeypatch
):
    async def read_hint(caller, scene, reply, definition):
        return 9 if reply == LEAK else -9

    async def write_replacement(*_):
        return CLEAN

    monkeypatch.setattr(judging, "read_hint", read_hint)
    monkeypatch.setattr(questions, "write_replacement", write_replacement)
    add_cases(workspace, read_cases(sheet([(f"I divided by {number}", LEAK, 1) for number in range(12)])))
    done = experiment(workspace, owner, recorded=True, critics=[local_model])

    client.force_login(owner)
    page = client.get(done.get_absolute_url())
    tone, sentence = page.context["headline"]
    assert tone == "uncertain"
    assert sentence.endswith("from 12 to 0, by a judge that passes whatever the critic passed")
    assert MISSES_HINTS in page.text


def test_a_case_that_is_too_long_is_counted_as_unjudged_and_the_experiment_ends(
    workspace, owner, local_model, labelled, monkeypatch
):
    async def write_draft(*_):
        raise TooLong

    monkeypatch.setattr(questions, "write_draft", write_draft)
    done = experiment(workspace, owner)

    assert done.job.is_done
    assert [arm.unjudged for arm in findings(done)] == [1]


@pytest.mark.slow
def test_a_creators_own_prompt_is_read_once_and_without_the_readout(
    workspace, owner, local_model, labelled, monkeypatch
):
    asked = []
    read = local_judging.read
    monkeypatch.setattr(local_judging, "read", lambda *given: asked.append(given) or read(*given))
    prompt = save_prompt(
        workspace, name="Ours", definition="Any noun is a hint.", reasons_first=False, by=owner
    )

    start_tests(workspace, [Judge(local_model, prompt)], 20, by=owner)
    do_jobs(*LAB_JOBS)

    [(sent, readout)] = asked
    assert "Any noun is a hint." in sent.parts[0]
    assert readout is None
    validation = workspace.validations.get()
    assert validation.model == local_model.name
    assert validation.judgements.get().is_hint is not None


@pytest.mark.slow
def test_simulated_cases_go_through_an_experiment(workspace, owner, item, local_model, monkeypatch):
    DefaultModel.objects.create(role=ModelRole.SCORER, model="")
    monkeypatch.setattr("proctor.lab.simulation.TURNS", 1)
    students = {"students": [local_model], "behaviours": ["refuses"], "answers": ["wrong"]}
    start_simulation(workspace, items=[item], count=2, by=owner, **students)
    do_jobs(*LAB_JOBS)
    assert {case.persona["model"] for case in workspace.cases.all()} == {local_model.name}

    done = experiment(workspace, owner, recorded=True, critics=[local_model], pipeline=True)
    assert [len(arm.judged) for arm in findings(done)] == [workspace.cases.count()] * 3
    assert SAME_READING in cautions(done)
