"""A lab job finds each model by its role, wherever the job lists it and whichever release stored it."""

from importlib import import_module

import pytest
from django.apps import apps

from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection, DefaultModel, ModelRole
from cdp.jobs.models import Job
from critique.in_use import judge_in_use
from proctor.lab.experiments import Design, start_experiment
from proctor.lab.simulation import start_simulation
from tests.factories import asked_for, do_jobs
from tests.proctor.lab.steps import LAB_JOBS
from tests.proctor.scripts import lab_models

MIGRATION = import_module("critique.migrations.0006_store_lab_models_by_role")


@pytest.fixture
def named(model):
    """Gives the model of a name. Each role's default is named after that role."""
    Connection.objects.update(model_names=[*ModelRole.values, "other student", "other critic"])
    for role in ModelRole.values:
        DefaultModel.objects.create(role=role, connection=model.connection, model=role)
    return lambda name: ModelChoice(model.connection, name)


@pytest.fixture
def heard(provider):
    """Each model that was called, with the role that it was asked to play."""
    heard = set()
    script = lab_models()

    def note(body):
        roles = {"message": "student", "question": "proctor", "replacement": "critic", "is_hint": "judge"}
        role = next((role for field, role in roles.items() if field in asked_for(body)), "scorer")
        heard.add((body["model"], role))
        return script(body)

    provider.script = note
    return heard


@pytest.fixture
def simulation(workspace, owner, item, named):
    students = [named("student"), named("other student")]
    return start_simulation(
        workspace,
        items=[item],
        count=2,
        students=students,
        behaviours=["refuses"],
        answers=["wrong"],
        by=owner,
    )


def reverse_pins(job):
    Job.objects.filter(pk=job.pk).update(pins=job.pins[::-1])


def in_their_roles(*names):
    return {(name, name.removeprefix("other ")) for name in names}


@pytest.mark.parametrize("is_older", [False, True])
def test_a_simulation_calls_each_model_in_its_role(workspace, simulation, heard, is_older):
    if is_older:
        cast = simulation.spec["cast"]
        cast = [persona | {"model": simulation.pins[2:].index(persona["model"])} for persona in cast]
        Job.objects.update(spec={"cast": cast})
        MIGRATION.name_simulations_models(apps, None)
    reverse_pins(simulation)
    do_jobs(*LAB_JOBS)

    assert heard == in_their_roles("scorer", "proctor", "student", "other student")
    assert {case.persona["model"] for case in workspace.cases.all()} == {"student", "other student"}


@pytest.mark.parametrize("is_older", [False, True])
def test_an_experiment_calls_each_model_in_its_role(workspace, owner, simulation, named, heard, is_older):
    do_jobs(*LAB_JOBS)
    heard.clear()
    design = Design(
        judge_in_use(workspace),
        [workspace.cases.first().pk],
        recorded=False,
        critics=[named("other critic")],
        pipeline=True,
        neutral=True,
        screening_tries=0,
        talks=1,
    )
    experiment = start_experiment(workspace, design, by=owner)
    if is_older:
        del experiment.job.spec["models"]
        experiment.job.save()
        experiment.arms[1]["critic"] = 4
        experiment.arms[2]["critic"] = 5
        experiment.save()
        MIGRATION.name_experiments_models(apps, None)
    reverse_pins(experiment.job)
    do_jobs(*LAB_JOBS)

    assert heard == in_their_roles("judge", "proctor", "scorer", "student", "critic", "other critic")
    experiment.refresh_from_db()
    critics = [arm["critic"] and arm["critic"]["model"] for arm in experiment.arms]
    assert critics == [None, "other critic", "critic", None]
