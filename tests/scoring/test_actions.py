"""The rules hold when an action is called without its page."""

from functools import partial

import pytest
from django.core.exceptions import PermissionDenied

from cdp.connections.choices import ModelChoice
from cdp.refusal import Refusal
from scoring.checks import adviser, mistakes, other_scorers, recheck, stability
from scoring.models import Proposal, Run
from scoring.runs import rerun, start_run
from scoring.signoff import approval, confirmation
from tests.factories import fill, run_now


@pytest.fixture
def run(item, model):
    fill(item, 1)
    return run_now(item, model)


def checks_on(run, model):
    return [
        partial(adviser.ask_for_advice, run, model),
        partial(mistakes.start_review, run),
        partial(other_scorers.try_scorer, run, [ModelChoice()]),
        partial(stability.start_repeats, run),
        partial(stability.start_robustness, run),
    ]


def code_of(action, by):
    with pytest.raises(Refusal) as refused:
        action(by=by)
    return refused.value.code


def test_a_rater_may_do_none_of_them(workspace, item, run, model, rater):
    proposal = Proposal(run=run, criteria=["Sharper"])
    actions = [
        *checks_on(run, model),
        partial(start_run, item, model),
        partial(rerun, run),
        partial(adviser.try_proposal, proposal),
        partial(adviser.accept_proposal, proposal),
        partial(mistakes.adopt_labels, run),
        partial(recheck.start_rechecks, workspace, model_seen=model.key),
        partial(confirmation.start_confirmation, run),
        partial(confirmation.reveal, item, sealed_seen=0),
        partial(approval.approve, run, reason="For a pilot"),
    ]
    for action in actions:
        with pytest.raises(PermissionDenied):
            action(by=rater)
    assert Run.objects.get() == run


def test_only_a_working_run_is_checked(run, model, owner):
    repeats = stability.start_repeats(run, by=owner)
    assert {code_of(check, owner) for check in checks_on(repeats, model)} == {"not_working"}


def test_a_panel_has_three_different_language_models(item, run, model, owner):
    other = ModelChoice(model.connection, "other-model")
    for panel in ([], [model, other], [model, other, model], [model, other, ModelChoice()]):
        assert code_of(partial(start_run, item, *panel), owner) == "not_a_panel"


def test_advice_needs_a_language_model(run, owner):
    assert code_of(partial(adviser.ask_for_advice, run, ModelChoice()), owner) == "no_model"
