"""What is kept of the local model's quote and sentence. No model is needed."""

import pytest

from cdp.local.tasks import Reading
from criteria.rubric import Rubric
from datasets.content import Content
from scoring.engines.local_model.reasons import UNUSABLE, checked
from scoring.engines.local_model.verdicts import OVERTURNED, scored_from
from scoring.engines.verdicts import NO_REASON

CRITERION = 'Explains why the quotient is rounded down, e.g. "half a ticket is useless".'
RUBRIC = Rubric("Rides cost 5 credits. How many do 39 buy?", "7", (CRITERION,), "", "")
CONTENT = Content("7", "It came to 7.8 but you can't go on PART of a ride.")


def kept(sentence, *, met, quote=""):
    return checked(RUBRIC, CRITERION, CONTENT, quote, sentence, met=met)


def test_a_quote_is_kept_only_as_the_student_typed_it():
    assert kept("", met=True, quote="part of a ride")["quote"] == "PART of a ride"
    assert kept("", met=True, quote="half a ticket is useless")["quote"] == ""


@pytest.mark.parametrize(
    ("met", "sentence"),
    [
        (True, "The student does not explain the rounding."),
        (True, "The student rounds down; however, that is too vague."),
        (True, "The student says that half a ticket is useless."),
        (True, 'The student writes "rides are whole".'),
        (True, "The student notes that 8 rides would cost 40."),
        (True, "The student."),
        (False, "The student does not need to say more."),
        (False, "The student does not round up, so the criterion is met."),
    ],
)
def test_a_sentence_that_contradicts_the_verdict_or_invents_is_replaced(met, sentence):
    assert kept(sentence, met=met) == {"quote": "", "reason": UNUSABLE, "met": met}


def test_a_sound_sentence_is_kept_up_to_its_end():
    sentence = "The student says that 7.8 is rounded down, as one does not get part of a ride."
    assert kept(f"{sentence} However, no.", met=True)["reason"] == sentence
    missing = "The student does not say why they chose 7, but shows that half a ticket is useless."
    assert kept(missing, met=False)["reason"] == "The student does not say why they chose 7."


def test_where_the_labels_overturned_a_reading_the_verdict_says_so():
    scored = scored_from([Reading(-1, None), Reading(1, None)], [True, True])
    assert [verdict["reason"] for verdict in scored.verdicts] == [OVERTURNED[True], NO_REASON]
    assert (scored.complete, scored.by_criteria_alone) == (True, False)
