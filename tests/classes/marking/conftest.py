import pytest

from tests.classes.factories import do_work


@pytest.fixture
def pupils(school_class):
    return list(school_class.pupils.all())


@pytest.fixture
def first(assignment):
    return assignment.set_items.first()


@pytest.fixture
def second(assignment):
    return assignment.set_items.last()


@pytest.fixture
def work(pupils, first):
    """Ada's finished work on the first item, which met only the first criterion."""
    return do_work(pupils[0], first, *[(f"Rides are whole, I say {n}", [True, False]) for n in range(4)])


@pytest.fixture
def staff(client_of, teacher):
    return client_of(teacher)
