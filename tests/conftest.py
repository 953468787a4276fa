"""The standing cast: an owner, a colleague and a rater in one workspace, and an outsider in another."""

import threading

import pytest
from django.conf import settings
from django.test import Client

from cdp.accounts.joining import create_workspace
from cdp.accounts.models import Role, User
from cdp.connections.choices import LOCAL, ModelChoice
from cdp.connections.models import Connection, LocalOffer, OfferState
from cdp.jobs.models import Job
from cdp.llm import sender
from tests.accounts.mail_server import MailServer
from tests.factories import PASSWORD, make_item, scores_by_keyword
from tests.processes import database_url, running
from tests.provider import Provider
from tests.services import wait_until

# The fixtures that start a whole installation, or its services.
INSTALLATIONS = {"browser", "laptop", "services"}


def pytest_itemcollected(item):
    if INSTALLATIONS.intersection(item.fixturenames):
        # One process takes them all, so that they share their fixtures and never compete for the cores.
        item.add_marker(pytest.mark.xdist_group("installations"))
        item.add_marker(pytest.mark.slow)
    if "worker" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # Once started, the worker would take jobs from tests that mean to do them in their own thread.
    # A parallel run hands out the group first and the other tests in this order, so it holds there too.
    items.sort(key=lambda test: "worker" in test.fixturenames)


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Leaves the database's name alone: tests/settings.py has given each process its own."""


@pytest.fixture(autouse=True)
def no_stragglers(monkeypatch):
    """On a busy computer any call can look slow enough to be made twice, which would upset every count."""
    monkeypatch.setattr(sender, "STRAGGLER_SECONDS", 60)


def make_user(role_name, **fields):
    return User.objects.create_user(f"{role_name}@example.org", PASSWORD, name=role_name.title(), **fields)


@pytest.fixture
def owner(db):
    return make_user("owner", is_site_admin=True)


@pytest.fixture
def workspace(owner):
    return create_workspace(name="Maths", admin=owner)


@pytest.fixture
def colleague(workspace):
    return workspace.memberships.create(user=make_user("colleague"), role=Role.CREATOR).user


@pytest.fixture
def teacher(workspace):
    return workspace.memberships.create(user=make_user("teacher"), role=Role.TEACHER).user


@pytest.fixture
def second_teacher(workspace):
    """They have a class of their own."""
    user = workspace.memberships.create(user=make_user("second"), role=Role.TEACHER).user
    user.classes.create(workspace=workspace, name="8C")
    return user


@pytest.fixture
def rater(workspace):
    return workspace.memberships.create(user=make_user("rater"), role=Role.RATER).user


@pytest.fixture
def outsider(db):
    user = make_user("outsider")
    create_workspace(name="Elsewhere", admin=user)
    return user


@pytest.fixture
def client_of():
    def sign_in(user):
        client = Client()
        if user:
            client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def client(client_of, owner):
    return client_of(owner)


@pytest.fixture
def item(workspace):
    return make_item(workspace)


@pytest.fixture
def provider():
    with Provider(scores_by_keyword) as server:
        yield server


@pytest.fixture
def smtp(settings):
    with MailServer(settings) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def model(db, provider):
    connection = Connection.objects.create(
        name="Loopback",
        provider="compatible",
        base_url=provider.url,
        model_names=["test-model", "other-model"],
    )
    return ModelChoice(connection, "test-model")


@pytest.fixture
def local_model(db):
    """The local model, switched on. In tests it is the smallest there is, and good only for the plumbing."""
    LocalOffer.objects.create(source=settings.LOCAL_MODEL, state=OfferState.ON)
    return LOCAL


@pytest.fixture(scope="session")
def session_worker(django_db_setup, django_db_blocker):
    """A real Celery worker: a process of its own with Redis, and otherwise embedded in this one."""
    with django_db_blocker.unblock():
        if settings.REDIS_URL:
            with running("worker", DATABASE_URL=database_url(), REDIS_URL=settings.REDIS_URL):
                yield
        else:
            from cdp.jobs.worker import running_worker

            with running_worker():
                yield


@pytest.fixture
def worker(transactional_db, session_worker):
    yield
    wait_until(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists())
