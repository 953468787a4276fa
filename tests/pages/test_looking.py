"""Looking at a page changes nothing, so a reload, a prefetch or a second tab is always safe."""

from cdp.accounts.models import User
from datasets.models import Embedding, Survey
from proctor.models import Conversation, Turn
from tests.seeding import Size, connect, seed
from tests.visits import page_urls, writes


def test_no_page_writes_when_there_is_work_left_undone(db, client_of, provider):
    seeded = seed("maths", Size(items=1, responses=30, conversations=2, cases=30), connect(provider.url))
    client = client_of(User.objects.get(pk=seeded["user_id"]))
    urls = page_urls(seeded)
    found = writes(client.get, urls)

    # Responses that were never checked, an alert that nobody has read, and a turn that nobody answered.
    Embedding.objects.all().delete()
    Survey.objects.all().delete()
    Conversation.objects.update(flag="distress", outcome="")
    Turn.objects.filter(number=3).update(verdicts=None, reply="", answered_at=None)
    assert found | writes(client.get, urls) == {}
