import pytest

from tests.proctor.scripts import models
from tests.proctor.test_conversations import make_link


@pytest.fixture
def link(client, item, model, provider):
    provider.script = models()
    return make_link(client, item)
