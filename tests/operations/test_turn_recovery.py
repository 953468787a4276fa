import threading

from tests.services import wait_until

SAY = """
from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User
from cdp.connections.models import Connection, DefaultModel
from proctor import conversations, places
from proctor.pinning import current_setup, pin_bot
from tests.factories import make_item

workspace = create_workspace(name="Maths", admin=User.objects.create_user("owner@example.org", None))
connection = Connection.objects.create(name="Ours", provider="compatible", base_url=url, model_names=["m"])
DefaultModel.objects.create(role="scorer", connection=connection, model="m")
item = make_item(workspace)
conversation = places.start(pin_bot(item, *current_setup(item), []), None, token="one", answer="7")
conversations.say(conversation, 1, "Rides are whole and more goes over")
"""
SCORED_AT_ONCE = "proctor_turn WHERE verdicts IS NOT NULL AND late_tries = 0"
# So that on a slow machine no turn is given up on.
PATIENT = {"CDP_TURN_SECONDS": 600}


def test_a_killed_workers_turn_is_answered_by_another(team, provider):
    provider.script.free = threading.Semaphore(0)
    team.serve()
    doomed = team.start("worker", **PATIENT)
    team.python(f"url = {provider.url!r}\n{SAY}")
    wait_until(lambda: provider.requests)

    # While its worker lives, the claim is renewed.
    [(claimed_at,)] = team.sql("SELECT claimed_at FROM proctor_turn")
    wait_until(lambda: team.sql("SELECT claimed_at FROM proctor_turn") != [(claimed_at,)])
    team.start("worker", **PATIENT)
    doomed.kill()
    doomed.wait()

    provider.script.released.set()
    wait_until(lambda: team.count(SCORED_AT_ONCE))
    assert len(provider.requests) == 2


def test_students_are_answered_while_redis_is_down(team, services, provider):
    _, redis = services
    team.serve()
    team.start("worker", **PATIENT)
    redis.stop()
    try:
        team.python(f"url = {provider.url!r}\n{SAY}")
        wait_until(lambda: team.count(SCORED_AT_ONCE))
    finally:
        redis.start()
    assert len(provider.requests) == 1
