import pytest
from django.db import transaction

from tests.api.calling import caller_for
from tests.api.routes import methods_by_name, path_of, stock
from tests.api.students.steps import answer_in_the_request
from tests.proctor.scripts import CLEAN, models


@pytest.fixture
def api(owner, workspace):
    return caller_for(owner)


@pytest.fixture
def ids(item, model, provider, owner):
    provider.script = models(CLEAN)
    return stock(item, model, owner)


@pytest.fixture
def attempt(ids, monkeypatch):
    """Calls a route and undoes it, so that every call meets the same site."""
    answer_in_the_request(monkeypatch)
    methods = methods_by_name()

    def attempt(caller, name, route, **other_ids):
        with transaction.atomic():
            path = path_of(name, ids | other_ids)
            if methods[name] == "get":
                reply = caller.get(path, **route.query)
            else:
                reply = caller.send(methods[name], path, route.body)
            transaction.set_rollback(True)
        return reply

    return attempt
