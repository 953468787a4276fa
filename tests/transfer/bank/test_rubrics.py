import pytest

from cdp.transfer.bank.rubrics import as_bullets, from_bullets, split_rubric
from cdp.transfer.bank.titles import title_for


@pytest.mark.parametrize(
    ("rubric", "criteria", "notes"),
    [
        ("- Adds\n- Divides", ["Adds", "Divides"], []),
        ("1. Adds\n\n2) Divides", ["Adds", "Divides"], []),
        ("(a) Adds\n(b) Divides", ["Adds", "Divides"], []),
        ("• Adds • Divides", ["Adds", "Divides"], []),
        ("Adds\nDivides", ["Adds", "Divides"], []),
        ("  - Adds\n  - Divides", ["Adds", "Divides"], []),
        ("-3 is the slope\n1.5 is the intercept", ["-3 is the slope", "1.5 is the intercept"], []),
        ("- Adds\n  - Both\n    - Signs\n- Divides", ["Adds\n- Both\n  - Signs", "Divides"], []),
        ("1. Adds\na) tens\nb) ones\n2. Divides", ["Adds\na) tens\nb) ones", "Divides"], []),
        ("- Adds the two\nnumbers\n- Divides", ["Adds the two\nnumbers", "Divides"], []),
        ("- Adds\nOR\n- Counts on\n- Divides", ["Adds\nOR\n- Counts on", "Divides"], []),
        ("Any one of these:\n- Adds\n- Counts on", ["Any one of these:\n- Adds\n- Counts on"], []),
        ("The student must:\n- Add\n- Divide", ["Add", "Divide"], ["The student must:"]),
        ("- Adds\n- Note: any order\n- Accept 0.5", ["Adds"], ["Note: any order", "Accept 0.5"]),
        ("- Adds\n- The story does NOT have to be real", ["Adds"], ["The story does NOT have to be real"]),
        ("- Gives the total, but need not simplify", ["Gives the total, but need not simplify"], []),
        ("- Notes that the slope is 2\n- Adds", ["Notes that the slope is 2", "Adds"], []),
        ("Accept any even number", ["Accept any even number"], []),
        ("2 points: Both\n1 point: One\n0 points: None", ["Both"], ["1 point: One", "0 points: None"]),
        ("1 mark: Adds\n1 mark: Divides", ["1 mark: Adds", "1 mark: Divides"], []),
        (" \n", [], []),
    ],
)
def test_a_rubric_becomes_required_criteria_and_notes(rubric, criteria, notes):
    assert split_rubric(rubric) == (criteria, notes)


def test_criteria_that_are_shown_for_correcting_read_back_unchanged():
    criteria = ["Adds\n- Both\n  - Signs", "Note: this is required", "-3 is the slope\n\nor falls by 3"]
    assert from_bullets(as_bullets(criteria)) == criteria


@pytest.mark.parametrize(
    ("problem", "title"),
    [
        ("Ana has 39 credits. How many rides can she take? Explain why.", "How many rides can she take?"),
        ("Solve this pair of equations.\n\n2x = 4\n\ny = x", "Solve this pair of equations"),
        (r"\(2x = 4\)", "2x = 4"),
        ("word " * 40, "word " * 13 + "word…"),
    ],
)
def test_a_title_says_what_is_asked(problem, title):
    assert title_for(problem) == title
