import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import DatabaseError, connection

from proctor import turnstile
from tests.services import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def queue_up(monkeypatch, statements):
    """Runs each behind the one before. Returns who got in with which connection, and what each kept."""
    monkeypatch.setattr(turnstile, "AT_ONCE", 1)
    may_go = threading.Event()
    entered = []

    def visit(number):
        with suppress(DatabaseError), turnstile.few_at_a_time():
            may_go.wait()
            connection.ensure_connection()
            entered.append((number, connection.connection))
            connection.cursor().execute(statements[number])
        return connection.connection

    with ThreadPoolExecutor(len(statements)) as threads:
        visits = []
        for number in range(len(statements)):
            visits.append(threads.submit(visit, number))
            wait_until(lambda: turnstile._inside + len(turnstile._waiting) == len(visits))
        may_go.set()
    return entered, [each.result() for each in visits]


def test_a_queue_enters_in_order_on_one_connection_and_nobody_keeps_it(monkeypatch):
    entered, kept = queue_up(monkeypatch, ["SELECT 1"] * 4)
    assert entered == [(number, entered[0][1]) for number in range(4)]
    assert kept == [None] * 4


def test_a_failure_lets_the_next_in_and_leaves_no_place_taken(monkeypatch):
    entered, kept = queue_up(monkeypatch, ["SELECT * FROM nowhere", "SELECT 1"])
    assert [number for number, _ in entered] == [0, 1]
    assert kept == [None, None] and turnstile._inside == 0


def test_a_server_keeps_a_connection_for_whoever_comes_next(monkeypatch):
    monkeypatch.setattr(turnstile, "_most_spares", 1)
    monkeypatch.setattr(turnstile, "_spares", [])

    (first, _), (second, kept) = (queue_up(monkeypatch, ["SELECT 1"]) for _ in range(2))
    assert first == second and kept == [None]
    turnstile._spares.pop().close()
