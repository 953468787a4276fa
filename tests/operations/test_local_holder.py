"""One worker of a team holds the local model."""

from django.conf import settings

from tests.services import wait_until

ASK = """
from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User
from cdp.connections.choices import LOCAL, ModelChoice
from cdp.connections.models import Connection, LocalOffer
from django.conf import settings
from proctor import conversations, places
from proctor.pinning import current_setup, pin_bot
from tests.factories import make_item

workspace = create_workspace(name="Maths", admin=User.objects.create_user("owner@example.org", None))
Connection.objects.create(name="Ours", provider="compatible", base_url=url, model_names=["m"])
LocalOffer.objects.create(source=settings.LOCAL_MODEL, state="on")
item = make_item(workspace)
for token, repliers in [("local", [LOCAL, LOCAL]), ("hosted", [])]:
    bot = pin_bot(item, *current_setup(item), repliers)
    conversations.say(places.start(bot, None, token=token, answer="7"), 1, "I divided")
"""
ANSWERED = (
    "SELECT token FROM proctor_conversation c JOIN proctor_turn ON conversation_id = c.id AND reply <> ''"
)


def test_only_the_holder_takes_its_turns_and_another_takes_over_when_it_dies(team, provider):
    def holder():
        [(name,)] = team.sql("SELECT holder FROM jobs_localoffer")
        return name.partition(":")[2]

    provider.script.released.set()
    team.variables |= {"CDP_LOCAL_MODEL": settings.LOCAL_MODEL, "CDP_TURN_SECONDS": 600}
    team.serve()
    team.start("worker", CDP_HOLDS_LOCAL_MODEL=0)
    team.python(f"url = {provider.url!r}\n{ASK}")
    assert wait_until(lambda: team.sql(ANSWERED)) == [("hosted",)]
    assert not holder() and team.count("proctor_turn WHERE claimed_at IS NOT NULL") == 0

    first = team.start("worker")
    wait_until(lambda: len(team.sql(ANSWERED)) == 2)
    second = team.start("worker")
    assert holder() == str(first.pid)

    first.kill()
    wait_until(lambda: holder() == str(second.pid))
    second.kill()
