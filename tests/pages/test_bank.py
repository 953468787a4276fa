"""Finding items in the bank."""

import pytest
from bs4 import BeautifulSoup

from criteria.versions import save_version
from items.models import Item
from items.shelving import add_tags, set_owner
from tests.factories import add, fill, make_item, run_now


def bank(client, workspace, **query):
    return BeautifulSoup(client.get(workspace.get_absolute_url(), query).text, "html.parser")


def titles(client, workspace, **query):
    return [title.text for title in bank(client, workspace, **query).select("#bank td b")]


@pytest.fixture
def three(workspace, owner, colleague):
    rides = make_item(workspace, title="Rides", grade="10")
    slope = make_item(workspace, title="slope", grade="8", criteria=["Names the gradient."])
    area = make_item(workspace, title="Area", criteria=["Multiplies the sides."])
    save_version(area, criteria=["Counts the squares.", "Gives the única unit."], edition=1, by=owner)

    Item.objects.filter(pk=rides.pk).update(external_id="Q10")
    Item.objects.filter(pk=slope.pk).update(external_id="Q2")
    add_tags(workspace, [rides.pk, slope.pk], ["Pilot", "items"], by=owner)
    set_owner(workspace, [slope.pk], colleague, by=owner)
    return rides, slope, area


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("gradient", ["slope"]),
        ("ÚNICA squares", ["Area"]),
        ("multiplies", []),
        ("q10", ["Rides"]),
        ("pilot", ["slope", "Rides"]),
        ("pilot gradient", ["slope"]),
        ('"', []),
    ],
)
def test_search_covers_the_current_criteria_tags_and_ids(query, found, client, workspace, three):
    assert titles(client, workspace, q=query) == found


def test_filters_combine(client, workspace, colleague, three):
    assert titles(client, workspace, tag="Pilot") == ["slope", "Rides"]
    assert titles(client, workspace, tag="items", owner=colleague.pk) == ["slope"]
    assert len(titles(client, workspace, tag="\0", owner="9" * 40, sort="--x", state="?")) == 3


@pytest.mark.parametrize(
    ("sort", "order"),
    [
        ("title", ["Area", "Rides", "slope"]),
        ("id", ["slope", "Rides", "Area"]),
        ("-id", ["Rides", "slope", "Area"]),
        ("grade", ["slope", "Rides", "Area"]),
        ("owner", ["slope", "Area", "Rides"]),
        ("changed", ["Rides", "slope", "Area"]),
    ],
)
def test_columns_sort_as_people_count_with_empty_cells_last(sort, order, client, workspace, three):
    assert titles(client, workspace, sort=sort) == order


def test_the_weakest_agreement_can_come_first(client, workspace, model):
    weak, strong, _ = (make_item(workspace, title=title) for title in ("Weak", "Strong", "Untested"))
    add(weak, "No key word", "correct")
    for item in (weak, strong):
        fill(item, 2)
        run_now(item, model)

    assert titles(client, workspace, sort="agreement") == ["Weak", "Strong", "Untested"]
    assert titles(client, workspace, sort="-agreement") == ["Strong", "Weak", "Untested"]
    assert titles(client, workspace, sort="state")[0] == "Untested"


def test_sorting_and_ticking_reach_past_the_first_page(client, workspace, item):
    made = Item.objects.bulk_create(Item(workspace=workspace, title=f"Sum {n}") for n in range(1, 53))
    assert titles(client, workspace, q="sum", sort="title", page=2) == ["Sum 51", "Sum 52"]

    page = bank(client, workspace, q="sum", sort="title", page=2)
    assert page.select_one("[data-ticks]")["data-ticks"] == ",".join(str(each.pk) for each in made)
    assert page.select_one("[aria-sort=ascending] a")["href"] == "?q=sum&sort=-title"


def test_a_small_bank_shows_only_what_it_uses(client, owner, workspace, item):
    set_owner(workspace, [item.pk], owner, by=owner)
    page = bank(client, workspace)
    assert [box["name"] for box in page.select(".filters select")] == ["state"]
    assert not {"Id", "Owner"} & {heading.text for heading in page.select("th a")}
