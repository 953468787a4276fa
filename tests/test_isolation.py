"""What keeps a test apart from the outside world, and from the tests that run beside it."""

import socket

import pytest
from django.db import connection
from pytest_socket import SocketConnectBlockedError

from cdp.jobs.celery import app


@pytest.mark.filterwarnings("ignore:A test tried to use socket")
def test_a_connection_to_an_address_that_is_not_allowed_is_blocked():
    try:
        listener = socket.create_server(("127.0.0.2", 0))
    except OSError:
        pytest.skip("This system has only one loopback address.")

    with listener, pytest.raises(SocketConnectBlockedError):
        socket.create_connection(listener.getsockname())


def test_each_process_has_a_database_and_a_broker_of_its_own(db, settings, worker_id):
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        assert name == settings.DATA_DIR / "cdp.sqlite3"
    else:
        assert worker_id == "master" or name.endswith(worker_id)

    if settings.REDIS_URL:
        assert app.conf.broker_transport_options["global_keyprefix"] == f"cdp:{name}:"
