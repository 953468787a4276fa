"""The local model among the other choices: its pin, the defaults, estimates and caps."""

import pytest
from django.template.loader import render_to_string

from cdp.connections.choices import LOCAL, ModelChoice, available_models, default_model, from_pins
from cdp.connections.estimates import Calls, CostEstimate
from cdp.connections.models import LocalOffer, ModelRole, OfferState
from cdp.connections.spending import Room
from cdp.refusal import Refusal
from proctor.pinning import reply_models


def test_it_is_not_on_offer_until_it_is_switched_on(db):
    assert available_models() == [ModelChoice()]
    with pytest.raises(Refusal, match=r"not switched on\. A site admin can switch it on under Models"):
        from_pins([LOCAL.pin])


def test_with_no_connection_it_plays_every_role_and_the_built_in_scorer_stays(local_model):
    assert {default_model(role) for role in ModelRole} == {LOCAL}
    assert reply_models() == [LOCAL, LOCAL]
    assert available_models() == [LOCAL, ModelChoice()]


def test_a_connection_stays_the_default(local_model, model):
    assert default_model(ModelRole.SCORER) == model
    assert from_pins([model.pin, LOCAL.pin, None]) == [model, LOCAL, ModelChoice()]


def test_work_that_was_pinned_to_one_local_model_never_goes_to_another(local_model, settings):
    pin = LOCAL.pin
    settings.LOCAL_MODEL = "/models/SmolLM2-135M-Instruct"
    assert LOCAL not in available_models()

    LocalOffer.objects.create(source=settings.LOCAL_MODEL, state=OfferState.ON)
    assert not LOCAL.matches(pin)
    with pytest.raises(Refusal, match=r"has changed from HuggingFaceTB/.*set CDP_LOCAL_MODEL back"):
        from_pins([pin])


def test_it_costs_time_and_no_calls(local_model, workspace):
    estimate = CostEstimate([Calls(LOCAL, 150, 2000, 100, local_seconds=1)])
    assert (estimate.calls, estimate.cost) == (0, 0)
    assert "3 minutes" in render_to_string("jobs/estimate.html", {"estimate": estimate})
    assert not Room(workspace.pk, calls=0, dollars=0).why_refused([LOCAL])
