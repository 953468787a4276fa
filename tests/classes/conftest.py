import pytest

from tests.classes.factories import approved_item, assign, make_class


@pytest.fixture
def school_class(workspace, teacher):
    return make_class(workspace, teacher)


@pytest.fixture
def items(workspace, model, owner):
    return [approved_item(workspace, model, owner, title=title) for title in ("Rides", "More rides")]


@pytest.fixture
def assignment(school_class, items):
    return assign(school_class, items)
