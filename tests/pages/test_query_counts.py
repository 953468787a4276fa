"""No page asks the database more often because it has more to show."""

from functools import partial

import pytest

from cdp.accounts.models import User
from tests.seeding import Size, connect, seed
from tests.visits import count_queries, page_urls

pytestmark = pytest.mark.slow

SMALL = Size(items=2, responses=30, conversations=2, cases=30)


def test_every_page_makes_as_many_queries_in_a_larger_workspace(db, client_of, provider):
    connection = connect(provider.url)

    def counts(name, size):
        arguments = seed(name, size, connection)
        client = client_of(User.objects.get(pk=arguments["user_id"]))
        return {page: count_queries(partial(client.get, url)) for page, url in page_urls(arguments).items()}

    # A page may make fewer, since Django sends no query for an empty list of ids.
    small, larger = counts("small", SMALL), counts("larger", SMALL.times(3))
    assert {page: (small[page], count) for page, count in larger.items() if count > small[page]} == {}
