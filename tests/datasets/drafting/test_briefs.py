import json
from collections import Counter

from datasets.content import LABELS
from datasets.drafting.briefs import VOICES, plan_briefs

FORTY_EACH = dict.fromkeys(LABELS, 40)
IDS = {"correct": range(10), "partial": range(10, 20), "incorrect": [20, 21]}


def test_every_label_gets_the_same_even_spread_of_voices():
    briefs = plan_briefs(FORTY_EACH, IDS, seed=1)
    spreads = [Counter(brief["voice"] for brief in briefs if brief["label"] == label) for label in LABELS]
    assert spreads[0] == spreads[1] == spreads[2]
    assert {spreads[0][voice] for voice in VOICES} == {4, 5}


def test_no_two_briefs_ask_for_the_same_thing():
    briefs = plan_briefs(FORTY_EACH, {}, seed=1)
    assert len({(brief["voice"], brief["approach"]) for brief in briefs}) == 120
    assert len({brief["seed"] for brief in briefs}) == 120


def test_examples_vary_and_come_from_the_briefs_own_label():
    briefs = plan_briefs(FORTY_EACH, IDS, seed=1)
    assert all(brief["examples"] and set(brief["examples"]) <= set(IDS[brief["label"]]) for brief in briefs)
    assert len({frozenset(brief["examples"]) for brief in briefs[:40]}) > 30


def test_only_partial_briefs_lack_a_criterion():
    briefs = plan_briefs({"correct": 1, "partial": 2}, {}, lacks=2, seed=1)
    assert [(brief["label"], brief["lacks"]) for brief in briefs] == [
        ("correct", 0),
        ("partial", 2),
        ("partial", 2),
    ]


def test_a_plan_follows_its_seed_and_survives_storage_as_json():
    stored = json.loads(json.dumps(plan_briefs(FORTY_EACH, IDS, seed=1)))
    assert stored == plan_briefs(FORTY_EACH, IDS, seed=1) != plan_briefs(FORTY_EACH, IDS, seed=2)


def test_briefs_in_a_row_can_share_their_examples():
    briefs = plan_briefs({"correct": 6}, IDS, sharing_examples=3, seed=1)
    first, second = briefs[0]["examples"], briefs[3]["examples"]
    assert [brief["examples"] for brief in briefs] == [first] * 3 + [second] * 3
    assert first != second
