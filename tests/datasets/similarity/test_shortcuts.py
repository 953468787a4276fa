import json
import random

from datasets.content import Content
from datasets.similarity.shortcuts import SHORTCUT_MCC, find_shortcuts

LABELS = ["correct", "partial", "incorrect"] * 30
WORDS = ["i", "the", "so", "then", "it", "added", "total", "shared", "of", "we", "was", "tickets"]


def responses(correct_ending="", other_ending=""):
    draw = random.Random(1)
    endings = [correct_ending if label == "correct" else other_ending for label in LABELS]
    return [Content("4", " ".join(draw.choices(WORDS, k=draw.randint(6, 14))) + end) for end in endings]


def test_longer_correct_responses_are_a_shortcut():
    found = find_shortcuts(responses(correct_ending=" tickets" * 10), LABELS)
    assert found["correct_is_longer"]
    assert found["length_mcc"] > SHORTCUT_MCC > found["wording_mcc"]
    assert json.loads(json.dumps(found)) == found


def test_a_telling_word_is_named():
    found = find_shortcuts(responses(" therefore", " something"), LABELS)
    assert found["wording_mcc"] > SHORTCUT_MCC > found["length_mcc"]
    assert found["telling_words"][0] == "“therefore”"


def test_a_mathematical_idea_is_no_shortcut():
    assert find_shortcuts(responses(" slope", " angle"), LABELS)["wording_mcc"] < SHORTCUT_MCC


def test_repeats_do_not_predict_each_other():
    found = find_shortcuts(responses() * 10, LABELS * 10)
    assert max(found["length_mcc"], found["wording_mcc"]) < SHORTCUT_MCC


def test_too_few_distinct_responses_give_no_result():
    assert find_shortcuts([], []) is None
    assert find_shortcuts(responses()[:9] * 10, LABELS) is None
