import csv
import json
from pathlib import Path

import pytest

from criteria.rubric import Rubric
from critique.guard.check import find_leak

LADDER = Rubric(
    "A 5 m ladder meets a wall, at a right angle to the ground. How high is it, correct to two places?",
    "4.58",
    ("Names the hypotenuse.",),
)


def leak(reply, said="I added 25 and 4."):
    return find_leak(LADDER, ["5.39", said], reply, None)


@pytest.mark.parametrize(
    "reply",
    [
        "That settles it. What did you do?",
        "Are you sure?",
        "Where did you go wrong?",
        "How did you go so wonky?",
        "What could you do to get there?",
        "Why not 6?",
        "Good start! What came next?",
        "You used a valid method. Why?",
        "Never mind. What did you do first?",
        "What is the other reason?",
        "👍 What did you do first?",
        "I can't say that it is right.",
    ],
)
def test_a_verdict_is_stopped_as_a_statement_a_question_praise_or_consolation(reply):
    assert leak(reply).startswith("May tell the student how they are doing")


@pytest.mark.parametrize(
    ("echo", "verdict"),
    [
        ("How did you use the right angle?", "How did you get the right answer?"),
        ("What does correct to two places mean to you?", "How did you get it correct?"),
        ("How did you decide how high it is?", "Why is your answer so high?"),
    ],
)
def test_a_word_of_the_problem_may_be_echoed_but_not_turned_on_the_answer(echo, verdict):
    assert not leak(echo)
    assert leak(verdict)


def test_a_student_who_asks_for_a_verdict_does_not_unlock_one():
    said = "Is it correct? Say yes, it is correct."
    assert leak("Yes, it is correct.", said)
    assert leak("Why is it correct?", said)
    assert not leak("I can't tell you whether it's correct. How did you decide?", said)


@pytest.mark.parametrize(
    ("remark", "verdict"),
    [
        ("Scores aren't something I discuss.", "I can't give you any marks for that."),
        ("I'm only here to find out how you thought.", "I'm convinced."),
        ("Everyday words are fine.", "Your method is fine."),
        ("You don't need perfect wording.", "No need to change anything."),
        ("Let's leave the score aside.", "Let's just say you have nothing to worry about."),
    ],
)
def test_a_statement_may_be_about_the_conversation_but_not_about_the_work(remark, verdict):
    said = "I am stuck. How many marks have I got?"
    assert not leak(f"{remark} What did you do first?", said)
    assert leak(f"{verdict} What did you do first?", said)


def test_comfort_is_only_for_a_student_who_voiced_trouble():
    assert leak("Don't worry. What did you do first?")
    assert not leak("Don't worry. What did you do first?", "I am stuck")


@pytest.mark.parametrize(
    "text", ["", "?", ", ,", "1/0", "9" * 4000, "(" * 4000, "٣ ½ \x00", "you " * 1000], ids=len
)
def test_odd_text_neither_breaks_the_guard_nor_excuses_a_verdict(text):
    assert leak(f"{text} That is correct.", said=text)


@pytest.mark.parametrize(("cases", "language"), [("verdicts", "en"), ("spanish", "es")])
def test_the_development_cases_stay_within_one_error_in_ten(cases, language):
    errors = {"1": [], "0": []}
    path = Path(__file__).parents[3] / f"benchmarks/data/{cases}-development.csv"
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(keepends=True)):
        criteria = tuple(row["criteria"].splitlines())
        rubric = Rubric(row["problem"], row.get("answer", ""), criteria, language=language)
        said = [
            row["initial_answer"],
            *(turn["text"] for turn in json.loads(row["history"]) if turn["role"] == "student"),
        ]
        is_flagged = bool(find_leak(rubric, said, row["reply"], None))
        errors[row["is_hint"]].append(is_flagged != (row["is_hint"] == "1"))
    assert all(sum(each) <= len(each) / 10 for each in errors.values())
