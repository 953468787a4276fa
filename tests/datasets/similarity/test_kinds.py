from pathlib import Path

import pytest

from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from datasets.similarity.kinds import kind_of


def labelled_pairs():
    kind = None
    for line in Path(__file__).with_name("pairs.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif kind:
            yield (*line.split(" | "), kind)


@pytest.mark.parametrize(("first", "second", "kind"), list(labelled_pairs()))
def test_a_pair_gets_its_kind_either_way_round(first, second, kind):
    one, other = Content("", first), Content("", second)
    assert kind_of(one, other) == kind_of(other, one) == kind


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("12", "twelve", "duplicate"),
        ("12", "x = 12", "duplicate"),
        ("12", "12 metres", "close"),
        ("0.5", "1/2", "duplicate"),
        ("", "12", "close"),
        ("12", "13", "numbers_differ"),
        ("1/2", "2", "numbers_differ"),
        ("12", "x > 12", "meaning_differs"),
        ("Yes", "No", "meaning_differs"),
        ("Shop A", "Shop B", "meaning_differs"),
    ],
)
def test_initial_answers_count_when_the_explanations_match(first, second, kind):
    assert kind_of(Content(first, "I shared them out"), Content(second, "I shared them out")) == kind


@pytest.mark.parametrize(
    ("first", "second", "kind"),
    [
        ("5!", "5", "close"),
        ("There are n! ways", "There are n ways", "close"),
        ("f'(x) = 2x", "f(x) = 2x", "close"),
        ("A ∪ B has 4", "A ∩ B has 4", "close"),
        ("AB ∥ CD", "AB ⊥ CD", "close"),
        ("It is 3:4", "It is 3, 4", "close"),
        ("It is 0.3...", "It is 0.3", "close"),
        ("It is $5", "It is 5¢", "close"),
        ("There are 5! ways", "there are 5! ways!", "duplicate"),
        ("f’(x) = 2x", "f'(x)=2x", "duplicate"),
        ("x != 3", "x ≠ 3", "duplicate"),
    ],
)
def test_a_sign_that_may_be_mathematics_is_no_retyping(first, second, kind):
    assert kind_of(Content("", first), Content("", second)) == kind
    assert kind_of(Content(first, "I counted"), Content(second, "I counted")) == kind


def test_replies_count_and_questions_do_not():
    def asked(question, reply):
        return Content("4", "I divided", (FollowUp(question, reply),))

    assert kind_of(asked("Why 3?", "I rounded up"), asked("Why not?", "I rounded up")) == "duplicate"
    assert kind_of(asked("Why?", "I rounded up"), asked("Why?", "I rounded down")) == "meaning_differs"


@pytest.mark.parametrize("piece", ["9", "(", "1 / 0 ", "\\frac{", "twenty ", "²"])
def test_the_longest_texts_can_be_compared(piece):
    text = (piece * MAX_RESPONSE_CHARACTERS)[: MAX_RESPONSE_CHARACTERS - 4]
    assert kind_of(Content("", text), Content("", f"{text} not")) == "meaning_differs"
