import json
import time

from cdp.jobs.leases import LEASE
from cdp.llm.sender import CALLS_PER_SECOND_REQUEST
from tests.operations.installation import BEFORE_FAULT, RESPONSES
from tests.services import wait_until

# Held calls look like stragglers, so on a slow machine a few get a second request.
SECOND_REQUESTS = RESPONSES // CALLS_PER_SECOND_REQUEST


def assert_calls_cut_off_are_counted(installation, provider):
    in_flight = RESPONSES - BEFORE_FAULT
    assert RESPONSES + in_flight <= installation.counted_calls() <= RESPONSES + in_flight + SECOND_REQUESTS
    assert RESPONSES + in_flight <= len(provider.requests) <= RESPONSES + in_flight + 2 * SECOND_REQUESTS


def test_a_killed_laptop_server_carries_on_when_started_again(laptop, provider):
    server = laptop.serve()
    laptop.run_to_halfway(provider)
    server.kill()
    server.wait()
    provider.script.released.set()
    laptop.serve()
    laptop.wait_for_whole_run(provider)
    assert_calls_cut_off_are_counted(laptop, provider)
    assert laptop.health()[1]["broker"] == "embedded"
    assert laptop.log.read_text() == ""


def test_a_killed_workers_run_is_finished_by_another_after_redis_loses_everything(team, services, provider):
    _, redis = services
    team.serve()
    assert team.health() == (200, {"database": "ok", "broker": "ok", "workers": 0})
    doomed = team.start("worker")
    team.run_to_halfway(provider)
    team.start("worker")
    wait_until(lambda: team.health()[1]["workers"] == 2)
    redis.stop()
    try:
        assert team.health() == (503, {"database": "ok", "broker": "unreachable", "workers": 2})
        # Now the run can finish only if the other worker hears from the new Redis.
        doomed.kill()
        doomed.wait()
    finally:
        redis.start()
    provider.script.released.set()
    team.wait_for_whole_run(provider)
    assert_calls_cut_off_are_counted(team, provider)


def test_answers_that_arrive_while_postgresql_restarts_are_not_paid_for_again(team, services, provider):
    postgres, _ = services
    team.serve()
    workers = [team.start("worker") for _ in range(2)]
    team.run_to_halfway(provider)
    postgres.stop()
    try:
        provider.script.released.set()
        assert team.health() == (503, {"database": "unreachable", "broker": "ok", "workers": None})
        # Long enough for every lease to run out.
        time.sleep(LEASE.total_seconds())
    finally:
        postgres.start()
    team.wait_for_whole_run(provider)
    assert len(provider.requests) <= team.counted_calls() <= RESPONSES + SECOND_REQUESTS
    assert team.health() == (200, {"database": "ok", "broker": "ok", "workers": 2})

    team.close()
    assert [worker.returncode for worker in workers] == [0, 0] and team.count("jobs_worker") == 0
    log = team.log.read_text()
    events = [(line.get("event"), line.get("state")) for line in map(json.loads, log.splitlines())]
    assert {("job_started", None), ("job_ended", "done")} <= set(events)
    assert "sk-private" not in log and "guessed" not in log


def test_a_worker_whose_celery_thread_dies_stops_reporting_itself(laptop):
    script = """
import time
from celery.worker import state
from django.core.management import call_command
from cdp.jobs.driver import shutting_down
from cdp.jobs.models import Worker
from cdp.jobs.worker import running_worker

call_command("migrate", verbosity=0)
with running_worker():
    while not Worker.objects.exists():
        time.sleep(0.02)
    state.should_terminate = 1
    assert shutting_down.wait(60)
    while Worker.objects.exists():
        time.sleep(0.02)
print("Gone")
"""
    assert laptop.python(script) == "Gone\n"
