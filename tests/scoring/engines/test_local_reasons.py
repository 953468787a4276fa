"""What is kept of the local model's quote and sentence. No model is needed."""

import pytest

from cdp.local.tasks import Reading
from datasets.content import Content
from scoring.engines.local_model.reasons import NO_WORDS, NOT_FOUND, TAKEN_TO_MEET, accepted, rejected
from scoring.engines.local_model.verdicts import OVERTURNED, scored_from
from scoring.engines.verdicts import NO_REASON

CONTENT = Content("7", "It came to 7.8 but you can't go on PART of a ride.")


def test_an_acceptance_credits_the_student_with_nothing_but_what_they_typed():
    assert accepted(CONTENT, "part of a ride") == {
        "quote": "PART of a ride",
        "reason": TAKEN_TO_MEET,
        "met": True,
    }
    assert accepted(CONTENT, "half a ticket is useless") == {"quote": "", "reason": NO_WORDS, "met": True}


@pytest.mark.parametrize(
    "sentence",
    [
        "",
        "The student does not.",
        "The student does not need to say more.",
        "The student does not round up, so the criterion is met.",
    ],
)
def test_a_sentence_that_contradicts_a_rejection_or_says_nothing_is_replaced(sentence):
    assert rejected(CONTENT, "invented", sentence) == {"quote": "", "reason": NOT_FOUND, "met": False}


def test_a_sound_sentence_is_kept_as_far_as_it_says_what_is_missing():
    sentence = "The student does not say why 7.8 is rounded down."
    assert rejected(CONTENT, "", f"{sentence} However, no.")["reason"] == sentence
    turning = "The student does not say why they chose 7, but shows that half a ticket is useless."
    assert rejected(CONTENT, "", turning)["reason"] == "The student does not say why they chose 7."


def test_where_the_labels_overturned_a_reading_the_verdict_says_so():
    scored = scored_from([Reading(-1, None), Reading(1, None)], [True, True])
    assert [verdict["reason"] for verdict in scored.verdicts] == [OVERTURNED[True], NO_REASON]
    assert (scored.complete, scored.by_criteria_alone) == (True, False)
