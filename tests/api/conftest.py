import pytest

from tests.api.calling import caller_for


@pytest.fixture
def api(owner, workspace):
    return caller_for(owner)
