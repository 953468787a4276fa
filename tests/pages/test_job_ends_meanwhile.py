"""A job that ends while its page is being made must still leave the panel that reloads it."""

import pytest
from django.urls import reverse

from cdp.ui.paging import page_of
from critique.in_use import judge_in_use
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.validation import start_tests
from proctor.lab.simulation import start_simulation
from tests.factories import add, do_jobs
from tests.proctor.lab.steps import LAB_JOBS, sheet
from tests.proctor.scripts import lab_models


@pytest.fixture
def page_overtaken(client, monkeypatch, provider):
    """Gives a page's text, with every job ending just after its list was read."""
    provider.script = lab_models()

    def read_then_end(*args, **options):
        page = page_of(*args, **options)
        list(page)
        do_jobs("check", *LAB_JOBS)
        return page

    def get(views, name, subject):
        monkeypatch.setattr(f"{views}.page_of", read_then_end)
        return client.get(reverse(name, args=[subject.pk])).text

    return get


def test_a_judges_test(page_overtaken, workspace, owner, model):
    add_cases(workspace, read_cases(sheet([("I divided", "Why?", "0")])))
    start_tests(workspace, [judge_in_use(workspace)], 1, by=owner)
    assert "card job" in page_overtaken("proctor.lab.views.judge", "lab_judge", workspace)


def test_a_simulation(page_overtaken, workspace, item, owner, model):
    cast = {"students": [model], "behaviours": ["refuses"], "answers": ["right"]}
    start_simulation(workspace, items=[item], count=1, by=owner, **cast)
    assert "card job" in page_overtaken("proctor.lab.views.cases", "lab_cases", workspace)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_near_duplicate_check(page_overtaken, item):
    add(item, "I divided", "correct")
    assert "card job" in page_overtaken("datasets.views.checks", "duplicates", item)
