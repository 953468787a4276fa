"""What labels add to the local model's readings, on made-up readings."""

import numpy as np
import pytest

from cdp.local.tasks import Reading
from criteria.rubric import Rubric
from datasets.content import Content, FollowUp
from scoring.engines.local_model import reading
from scoring.engines.local_model.learning import CriterionFit, cross_fit


def noise(count, seed):
    dice = np.random.default_rng(seed)
    return [Reading(dice.normal(), dice.normal(size=64).astype(np.float16)) for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_no_verdict_depends_on_the_label_of_its_own_response_or_a_duplicate(seed):
    readings = list(zip(noise(30, seed), noise(30, seed + 10), strict=True)) * 2
    labels = ["correct", "partial", "incorrect"] * 20
    groups = [*range(30)] * 2
    _, met = cross_fit(readings, labels, groups)

    for row in range(0, 30, 4):
        for label in ("correct", "partial", "incorrect"):
            relabelled = [label if group == row else old for group, old in zip(groups, labels, strict=True)]
            assert cross_fit(readings, relabelled, groups)[1][row].tolist() == met[row].tolist()


def test_leaving_a_group_out_leaves_no_trace_of_its_targets():
    readings = noise(20, 0)
    groups = [0, 0, *range(2, 20)]
    targets = np.resize([1.0, -1.0], 20)
    changed = np.concatenate([[5, 5], targets[2:]])

    first, second = (CriterionFit(readings, each, groups) for each in (targets, changed))

    assert first.belief(readings[0], left_out=0) == pytest.approx(second.belief(readings[0], left_out=0))
    assert first.belief(readings[0], left_out=99) < second.belief(readings[0], left_out=99) - 1


def test_labels_mend_a_model_that_accepts_everything():
    labels = ["correct", "incorrect"] * 20
    readings = [
        [Reading(3.0, each.state + (label == "correct"))]
        for each, label in zip(noise(40, 0), labels, strict=True)
    ]

    _, met = cross_fit(readings, labels, range(40))

    assert met[:, 0].tolist() == [label == "correct" for label in labels]


def test_the_wording_is_the_one_that_the_readouts_were_learnt_for():
    """If this fails, run `python -m benchmarks.training.scoring`, and then pin the new digests here."""
    rubric = Rubric("Problem", "7", ("Says why.",), "Notes", "Figure")
    prompt = reading.prompt_for(rubric, "Says why.", Content("7", "Because.", [FollowUp("Why?", "So.")]))

    assert (prompt.key, reading.READOUT.digest, reading.READOUT_WITH_NOTES.digest) == (
        "f4912dbe157431094f28a8f5165adead",
        "2819e59d5a1a373c",
        "a6502d0f195f77cd",
    )
