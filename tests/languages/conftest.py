import pytest

from tests.factories import make_item
from tests.proctor.scripts import models
from tests.proctor.test_conversations import make_link


@pytest.fixture
def spanish_item(workspace):
    return make_item(workspace, problem="¿Cuántas vueltas alcanzan con 39 créditos?", language="es")


@pytest.fixture
def spanish_link(client, spanish_item, model, provider):
    provider.script = models("¿Puedes explicar lo que hiciste?")
    return make_link(client, spanish_item)
