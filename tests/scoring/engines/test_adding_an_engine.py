"""A new local engine is one class and one line in ENGINES. Runs, turns, bundles and commands then take it."""

import pytest
from django.urls import reverse

from cdp.commands.files import choose_model
from cdp.connections.choices import ModelChoice
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from datasets.content import CORRECT
from scoring.engines.local import LocalScorer
from scoring.engines.scorers import ENGINES
from scoring.engines.verdicts import Scored, Verdict
from scoring.models import Run
from scoring.signoff.confirmation import looks_used
from tests.factories import fill, run_now
from tests.proctor.test_conversations import Student, make_link
from tests.scoring.steps import add_sealed, confirm, post, text_of

pytestmark = pytest.mark.slow


class LengthScorer(LocalScorer):
    """Accepts a response that is as long as the shortest correct one. Alone, it accepts everything."""

    choice = ModelChoice(model="length")
    full_name = "the length scorer"
    short_name = "Length"

    learns_from_labels = True
    gives_criteria_alone = True
    has_chance = False

    @classmethod
    def prompt_and_settings(cls, rubric):
        return "", {"version": "1"}

    def score_all(self, contents, labels):
        lengths = [each.length for each, label in zip(contents, labels, strict=True) if label == CORRECT]
        shortest = min(lengths, default=None)
        return shortest, self.score_new(contents, shortest, contents)

    def score_new(self, contents, fit, originals):
        verdicts = [
            Verdict(quote="", reason="By length.", met=each.length >= (fit or 0)) for each in contents
        ]
        return [Scored([each] * len(self.setup.rubric.criteria), by_criteria_alone=True) for each in verdicts]


@pytest.fixture
def run(transactional_db, monkeypatch, client, item):
    monkeypatch.setitem(ENGINES, "length", f"{__name__}.LengthScorer")
    fill(item, 2)
    post(client, "runs", item.pk, scorer="length")
    return Run.objects.get()


def test_it_can_be_chosen_and_its_result_is_shown_with_the_criteria_alone(client, run):
    assert choose_model("length") == LengthScorer.choice
    assert run.confusion == (2, 0, 0, 4)

    page = text_of(client, "run", run.pk)
    assert "The length scorer learns from this item's labels" in page
    assert "From the criteria alone" in page
    assert "The length scorer has no chance in it" in post(client, "repeat_run", run.pk).text


def test_rerunning_keeps_to_it(client, item, run):
    fill(item, 1, start=2)
    post(client, "use_scorer", run.pk)
    assert list(Run.objects.values_list("number", "engine_name")) == [(2, "length"), (1, "length")]


def test_students_meet_it_with_what_it_learnt(client, item, run):
    link = make_link(client, item)
    assert Student(link).say("Short").met == 0
    assert Student(link).say("A long explanation, which says nothing at all about rides").met == 2


def test_it_is_not_taken_for_the_built_in_scorer(client, item, run):
    add_sealed(item)
    confirm(client, item)
    built_in = run_now(item, ModelChoice())

    assert built_in != run
    assert (looks_used(run), looks_used(built_in)) == (1, 0)
    assert "The scorer changed from the length scorer to the built-in" in text_of(client, "compare", item.pk)


def test_a_bundle_keeps_its_name(client, workspace, owner, item, run):
    data, _ = export_bundle(item)
    copy = import_bundle(workspace, read_bundle(data), by=owner)
    assert copy.runs.get().scorer_name == "the length scorer"
    assert "Length" in client.get(reverse("runs", args=[copy.pk])).text
