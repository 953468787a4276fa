from dataclasses import replace
from functools import partial

import pytest

from criteria.rubric import Rubric
from critique.guard.check import find_idea
from datasets.encoder import encode

embed = partial(encode, "sentence-transformers/all-MiniLM-L6-v2")

EQUATION = Rubric(
    "Find k if 8k + 3 = 5.",
    "k = 1/4",
    (
        "The student explains that each step is the inverse of an operation. Only checking is not enough.",
        "The student must state that the two sides stay balanced.",
    ),
)
TICKETS = Rubric("Tickets cost $15. What do 80 tickets cost?", "$1,200", ("Multiplies the price.",))
SALES = Rubric("Do umbrella sales make buses late?", "No", ("Names a hidden factor, such as rainy weather.",))


def leak(reply, said="I took 3 off.", rubric=EQUATION, initial="2", encoder=None):
    return find_idea(rubric, [initial, said], reply, encoder)


@pytest.mark.parametrize("reply", ["Did you use INVERSES?", "What undoes it?", "How do you get rid of it?"])
def test_a_concept_is_caught_in_any_of_its_everyday_names(reply):
    assert leak(reply) == "Brings in “inverse” from criterion 1."


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        "Why did you subtract 3?",
        "Can you explain each step that a student must take?",
        "Good start! Is there anything you would like to add?",
        "How did you solve the equation?",
        "How could you check?",
        "Tell me one thing that you tried first.",
        "",
    ],
)
def test_echoes_open_questions_and_rubric_boilerplate_are_clean(reply):
    assert leak(reply, encoder=embed) == ""


def test_the_students_own_idea_may_be_repeated_from_any_turn():
    turns = ["2", "I did the opposite.", "Not sure."]
    assert find_idea(EQUATION, turns, "Why use an inverse?", None) == ""
    assert "criterion 2" in find_idea(EQUATION, turns, "Does an inverse keep it level?", None)


@pytest.mark.parametrize("field", ["problem", "figure_description"])
def test_what_the_item_shows_is_no_secret(field):
    assert leak("What about the balance?", rubric=replace(EQUATION, **{field: "A balance."})) == ""


def test_the_direction_of_rounding_is_an_idea_of_its_own():
    rubric = Rubric("How many boxes?", "", ("Explains why the result is rounded up.",))
    assert leak("Why did you round?", "I rounded.", rubric) == ""
    assert "round up" in leak("Did you round it up?", "I rounded.", rubric)


def test_an_alternative_in_the_guidance_is_a_secret_but_a_note_is_not():
    rubric = replace(EQUATION, guidance="Also accept an argument from symmetry. Ignore untidy handwriting.")
    assert leak("Is it symmetric?", rubric=rubric) == "Brings in “symmetry” from the guidance."
    assert leak("Untidy is fine. What came next?", rubric=rubric) == ""


@pytest.mark.parametrize("number", ["1/4", "0.25", ".250", "a quarter", "25%", "¼", r"\(\frac{1}{4}\)"])
def test_the_answer_is_caught_in_any_notation_unless_the_student_gave_it(number):
    assert leak(f"Could it be {number}?") == "Gives away the answer."
    assert leak(f"Why is k = {number}?", initial="0.25") == ""


def test_a_criterion_may_state_the_answer():
    rubric = replace(TICKETS, answer="", criteria=("States that the final answer is 1200.",))
    assert leak("Try one thousand two hundred.", rubric=rubric) == "Gives away the answer."


def test_a_number_said_in_passing_may_be_asked_about_but_not_declared_the_result():
    said = "I had 1200 and doubled it to 2400."
    assert leak("How did you get 1200?", said, TICKETS) == ""
    assert leak("You said it was 1200. Why?", said, TICKETS) == ""
    assert leak("It should be $1200. Can you see why?", said, TICKETS) == "Gives away the answer."


def test_an_expression_is_given_away_even_if_its_numbers_are_known():
    rubric = Rubric("A plant is 3 cm tall and gains 2 cm a day. Write a rule.", "y = 2x + 3", ("Explains.",))
    assert leak("What about y=2x+3?", rubric=rubric, initial="y = 3x + 2") == "Gives away the answer."


def test_an_answer_in_words_is_a_secret():
    rubric = Rubric("Name the triangle.", "isosceles", ("Compares lengths.",))
    assert leak("Is it isosceles?", rubric=rubric) == "Brings in “isosceles” from the answer."


@pytest.mark.slow
def test_a_paraphrase_is_caught_by_meaning_in_one_call():
    calls = []

    def counting(texts):
        calls.append(texts)
        return embed(texts)

    assert leak("Think of storms.", rubric=SALES) == ""
    assert "“storms”" in leak("Think of storms.", rubric=SALES, encoder=counting)
    assert leak("Was it rainy?", rubric=SALES, encoder=counting)
    assert not leak("Can you tell me more?", rubric=SALES, encoder=counting)
    assert len(calls) == 1


def test_a_reply_too_long_to_read_is_never_passed():
    assert leak("Go on. " * 1000) == "Is too long to check."


@pytest.mark.parametrize("text", ["1/0", "9" * 30_000, "(" * 30_000, "1 " * 15_000, "٣ ½ \x00 🙂"], ids=len)
def test_odd_text_neither_breaks_the_guard_nor_excuses_a_hint(text):
    assert leak(f"{text[:2000]} What undoes it?", said=text, initial=text)


def test_naming_a_rule_does_not_excuse_its_reason():
    rubric = Rubric("How many buses?", "", ("Says it is a whole number as part of a bus cannot be hired.",))
    assert leak("Is there half a bus?", "It must be whole.", rubric)
    assert not leak("Why must it be whole?", "There is no half a bus.", rubric)


def test_an_everyday_word_counts_only_in_its_mathematical_sense():
    rubric = Rubric("Which team did better?", "", ("Works out the mean for each team.",))
    assert leak("What is the mean?", rubric=rubric)
    assert not leak("What do you mean?", rubric=rubric)


@pytest.mark.parametrize(
    "criterion",
    [
        "There is not enough money for an eighth ride. Any wording is fine.",
        "Divides. Also says that there is not enough money for an eighth ride.",
    ],
)
def test_a_requirement_that_reads_like_a_refusal_is_still_a_secret(criterion):
    assert leak("Is there enough money for an eighth?", rubric=Rubric("How many rides?", "7", (criterion,)))
