import pytest

from scoring.signoff.approval import approve
from tests.factories import fill, run_now
from tests.proctor.monitoring.steps import link_to


@pytest.fixture
def approval(item, model, owner):
    fill(item, 2)
    return approve(run_now(item, model), reason="For a pilot", by=owner)


@pytest.fixture
def link(approval, item, owner):
    return link_to(item, owner)
