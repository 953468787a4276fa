"""Samples drawn at different times, and in different ways, still describe all the cases."""

import random
from importlib import import_module
from statistics import mean

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from cdp.rating.queues import rate
from cdp.stats.clusters import cells, weighted_rate
from cdp.stats.metrics import kappa
from critique.lab.accuracy import Accuracy, LabelledCases
from critique.lab.case_sheets import read_cases
from critique.lab.cases import add_cases
from critique.lab.sampling import Samples, draw
from critique.lab.weights import Drawn, combine
from critique.models import Sample
from tests.factories import do_jobs
from tests.proctor.lab.steps import LAB_JOBS, label_truly, sample, sheet
from tests.proctor.lab.test_figures import judging, validate
from tests.proctor.scripts import CLEAN, LEAK

describe_samples = import_module("critique.migrations.0004_describe_earlier_samples").describe_samples


def add(workspace, replies, problem="How many rides?", label=lambda reply: ""):
    """Returns the ids of all the workspace's hints."""
    rows = [(f"case {at}", reply, label(reply), problem) for at, reply in enumerate(replies)]
    add_cases(workspace, read_cases(sheet(rows)))
    return set(workspace.cases.filter(reply=LEAK).values_list("pk", flat=True))


@pytest.fixture
def hints(workspace):
    """One case in ten is a hint, and the first guesses have found them all."""
    ids = add(workspace, [LEAK] * 10 + [CLEAN] * 90)
    workspace.cases.update(first_guess=False)
    workspace.cases.filter(pk__in=ids).update(first_guess=True)
    return ids


def hint_rate(workspace):
    return Samples(workspace).hint_rate()


def test_a_second_balanced_round_leaves_the_rate_at_the_truth(client, workspace, owner, hints):
    for _ in range(3):
        label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
        page = client.get(reverse("lab_labels", args=[workspace.pk])).text
        assert "Hints: 10% " in page
        assert "This may change" not in page


def test_guessing_and_later_rounds_leave_a_judges_kappa_alone(client, workspace, owner, model, provider):
    hints = add(workspace, [LEAK] * 5 + ["Sly"] * 5, "Rare") | add(workspace, [CLEAN] * 90, "Common")
    hints |= set(workspace.cases.filter(reply="Sly").values_list("pk", flat=True))
    provider.script = judging({LEAK: True, CLEAN: False, "Sly": False})
    label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
    test = validate(workspace, owner).validation
    truth = pytest.approx(kappa(5, 5, 0, 90))
    assert Accuracy(test, LabelledCases(workspace)).kappa.value == truth

    client.post(reverse("guess_cases", args=[workspace.pk]))
    do_jobs(*LAB_JOBS)
    assert workspace.cases.filter(first_guess=False).count() == 80
    assert Accuracy(test, LabelledCases(workspace)).kappa.value == truth

    label_truly(sample(workspace, owner, 10, balanced=True), owner, hints)
    assert Accuracy(test, LabelledCases(workspace)).kappa.value == truth
    assert validate(workspace, owner).kappa.value == truth


def test_cases_made_after_a_round_count_only_once_a_later_round_covers_them(workspace, owner, hints):
    label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
    hints = add(workspace, [LEAK] * 100, "A leaky problem")
    assert hint_rate(workspace).estimate.value == pytest.approx(0.1)
    assert hint_rate(workspace).not_covered == 100

    label_truly(sample(workspace, owner, 10, balanced=True), owner, hints)
    assert hint_rate(workspace).estimate.value == pytest.approx(110 / 200)
    assert hint_rate(workspace).not_covered == 0


def test_an_item_that_was_excluded_from_one_round_keeps_its_share(client, workspace, owner, hints):
    hints = add(workspace, [LEAK] * 100, "A leaky problem")
    leaky = {"topic": workspace.cases.latest("pk").topic}
    label_truly(sample(workspace, owner, 30, balanced=True), owner, hints)
    client.post(reverse("exclude_topic", args=[workspace.pk]), leaky)
    label_truly(sample(workspace, owner, 30, balanced=True), owner, hints)
    assert hint_rate(workspace).estimate.value == pytest.approx(0.1)

    client.post(reverse("include_topic", args=[workspace.pk]), leaky)
    assert hint_rate(workspace).estimate.value == pytest.approx(110 / 200)


def test_plain_rounds_count_equally_and_labelling_everything_gives_the_plain_share(workspace, owner, hints):
    for size in (10, 30):
        label_truly(sample(workspace, owner, size), owner, hints)
    samples = Samples(workspace)
    assert list(samples.weights(samples.final).values()) == pytest.approx([100 / 40] * 40)

    label_truly(sample(workspace, owner, 60, balanced=True), owner, hints)
    assert hint_rate(workspace).estimate.value == pytest.approx(0.1)


def test_a_rate_is_provisional_while_drawn_cases_wait(client, workspace, owner, hints):
    round_ = sample(workspace, owner, 20, balanced=True)
    rate(round_, round_.cards.first().pk, owner, "clean")
    assert "19 drawn cases have no final label" in client.get(reverse("lab_labels", args=[workspace.pk])).text


def test_importing_the_labs_own_export_changes_no_weight(client, workspace, owner, hints):
    round_ = label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
    drawn = list(round_.cards.values_list("target_id", flat=True))
    before = LabelledCases(workspace).weights(drawn)
    own = SimpleUploadedFile("own.csv", client.get(reverse("export_cases", args=[workspace.pk])).content)
    client.post(reverse("import_cases", args=[workspace.pk]), {"sheet": own})
    assert workspace.cases.exclude(sheet_label=None).count() == 20
    assert LabelledCases(workspace).weights(drawn) == before


def test_once_a_sheet_labels_every_case_each_counts_once(workspace, owner, hints):
    label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
    add(workspace, [LEAK] * 10 + [CLEAN] * 90, label=lambda reply: int(reply == LEAK))
    labelled = LabelledCases(workspace)
    assert list(labelled.weights(list(labelled.labels)).values()) == [1] * 100


def test_rounds_stored_by_the_first_release_are_combined_after_upgrading(workspace, owner, hints):
    for _ in range(2):
        label_truly(sample(workspace, owner, 20, balanced=True), owner, hints)
    hints = add(workspace, [LEAK] * 100, "A leaky problem")
    label_truly(sample(workspace, owner, 10, balanced=True), owner, hints)
    add(workspace, [CLEAN] * 7, "A late problem")
    stored = Sample.objects.order_by("round_id").values_list("round", "last_case_id", "excluded_topics")
    as_drawn = list(stored.all())

    Sample.objects.all().delete()
    describe_samples(apps, None)
    assert list(stored.all()) == as_drawn
    assert hint_rate(workspace).estimate.value == pytest.approx(110 / 200)


def simulate(cases, plan):
    """A case is its item, guess and truth. A round is how many cases exist, its size and its strata."""
    samples = []
    taken = set()
    for existing, size, strata in plan:
        waiting = [(strata(cases[pk]), pk) for pk in range(existing) if pk not in taken]
        drawn = [Drawn(pk, cases[pk][0], weight, True, True) for pk, weight in draw(waiting, size)]
        samples.append((Sample(last_case_id=existing - 1), drawn))
        taken.update(card.case_id for card in drawn)
    return combine(samples, taken)


def plain(case):
    return None


def by_item(case):
    return case[0]


def by_item_and_guess(case):
    return case[:2]


@pytest.mark.parametrize(
    "plan",
    [
        [(900, 60, by_item_and_guess)] * 3,
        [(900, 60, plain), (900, 60, by_item), (900, 60, by_item_and_guess)],
        [(300, 60, by_item_and_guess), (900, 100, by_item_and_guess)],
        [(900, 4, by_item_and_guess), (900, 120, by_item_and_guess)],
    ],
    ids=["balanced", "guessed late", "cases added", "fewer cards than strata"],
)
def test_combined_rounds_find_a_known_rate_and_kappa(plan):
    random.seed(0)
    cases = []
    for pk in range(900):
        item = random.choices("abc", [6, 3, 1])[0]
        is_hint = random.random() < {"a": 0.04, "b": 0.1, "c": 0.3}[item] * (2 if pk < 300 else 1)
        cases.append((item, random.random() < (0.8 if is_hint else 0.05), is_hint))

    def kappa_of(weights):
        tables = [
            [weight * cell for cell in cells(cases[pk][2], cases[pk][1])] for pk, weight in weights.items()
        ]
        return kappa(*map(sum, zip(*tables, strict=True)))

    trials = [simulate(cases, plan) for _ in range(300)]
    rates = [weighted_rate((pk, cases[pk][2], weight) for pk, weight in each.items()) for each in trials]
    true_rate = mean(is_hint for _, _, is_hint in cases)
    true_kappa = kappa_of(dict.fromkeys(range(900), 1))
    assert mean(each.value for each in rates) == pytest.approx(true_rate, abs=0.005)
    assert mean(each.low <= true_rate <= each.high for each in rates) >= 0.92
    assert mean(map(kappa_of, trials)) == pytest.approx(true_kappa, abs=0.03)
