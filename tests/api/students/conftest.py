import pytest

from cdp.connections.models import Spend
from tests.api.students.steps import answer_in_the_request, approve_with
from tests.proctor.scripts import CLEAN, models


@pytest.fixture
def approval(item, model, provider, owner):
    """The item's approval, with the calls that led to it forgotten."""
    approval = approve_with(item, model, by=owner)
    provider.script = models(CLEAN)
    provider.requests.clear()
    Spend.objects.all().delete()
    return approval


@pytest.fixture
def no_worker(monkeypatch):
    answer_in_the_request(monkeypatch)
