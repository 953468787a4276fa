"""Other tools' layouts: a column is taken only where it is unmistakable."""

import pytest

from datasets.importing.layout import guess_layout
from datasets.importing.responses import read_responses
from datasets.sheets.errors import SheetError
from tests.datasets.sheets.files import read, table_of

QUIZ = (
    "name,9: What is your answer?,1.0,10: Explain your thinking.,1.0,n correct,score\n"
    "Ana,12,1.0,Three fours,0.0,1,1.0\nBo,7,0.0,I added,0.0,0,0.0\n"
)


def offered(text, role):
    table = table_of(text)
    layout = guess_layout(table)
    assert getattr(layout, role) is None
    return list(layout.undecided.get(role, ()))


def read_with(text, **named):
    table = table_of(text)
    return [
        [*row.content.parts, row.label] for row in read_responses(table, guess_layout(table, named=named))
    ]


@pytest.mark.parametrize("heading", ["Total points", "Score", "Grade/1.00", "Result"])
def test_a_quizs_total_is_offered_as_the_label_but_not_taken(heading):
    assert offered(f"{heading},What is your answer?,Explain your thinking\n1,12,Three fours\n", "label") == [
        0
    ]


@pytest.mark.parametrize("heading", ["Prediction", "GPT label", "Student rating", "Your verdict"])
def test_labels_that_may_be_someone_elses_are_offered_but_not_taken(heading):
    assert offered(f"answer,explanation,{heading}\n12,Three fours,correct\n", "label") == [2]


@pytest.mark.parametrize("heading", ["score", "Correct?", "Teacher's mark"])
def test_the_only_score_in_a_plain_sheet_is_the_label(heading):
    assert read(f"answer,explanation,{heading}\n12,Three fours,1\n") == [["12", "Three fours", "correct"]]


def test_the_explanations_own_points_are_offered_ahead_of_totals():
    assert offered(QUIZ, "label")[0] == 4
    form = "Total points,Explain your thinking,Points - Explain your thinking\n1,Three fours,0\n"
    assert offered(form, "label") == [2, 0]


@pytest.mark.parametrize("value", ["Yes", "correct"])
def test_a_question_put_to_the_student_is_never_the_label(value):
    text = f"Your answer,Explain your thinking,Were you correct?\n12,Three fours,{value}\n"
    assert read(text) == [["12", "Three fours", ""]]


@pytest.mark.parametrize("key", ["Right answer 1", "desired_answer"])
def test_an_answer_key_is_not_even_offered(key):
    assert offered(f"Response 1,{key},label\nThree fours,12,correct\n", "initial_answer") == []
    assert offered(f"{key},student_answer,score\nIt is three fours,Three fours,1\n", "explanation") == [1]


@pytest.mark.parametrize("heading", ["Ideal answer", "Solution", "How sure are you of your answer?"])
def test_a_mere_mention_of_an_answer_is_asked_about(heading):
    assert offered(f"{heading},explanation,label\n12,Three fours,correct\n", "initial_answer") == [0]


@pytest.mark.parametrize(
    "headings",
    ["student_answer,score,reasoning", "answer,score,explanation", "answer,label,Grader reasoning"],
)
def test_reasons_that_may_be_the_markers_are_asked_about(headings):
    assert 2 in offered(f"{headings}\nThree fours,1,The student multiplies.\n", "explanation")


@pytest.mark.parametrize(
    "top",
    [
        "V1,V2,V3,V4,V5,V6,V7,V8,V9,V10,Q1,Q2\n"
        "ResponseID,ResponseSet,Name,Reference,Email,IPAddress,Status,StartDate,EndDate,Finished",
        "ResponseId,Source,Name,UserLanguage,Email,Channel,Status,StartDate,EndDate,Finished,Q1,Q2\n"
        "Response ID,Source,Name,User Language,Email,Channel,Status,Start Date,End Date,Finished",
    ],
)
def test_a_survey_tools_own_columns_are_ignored(top):
    text = f"{top},Give your answer.,Say more.\nR_1,Default,Ana,EN,,web,0,Mon,Mon,1,12,Three fours\n"
    assert offered(text, "explanation")[0] == 11
    assert read_with(text, explanation="Q2") == [["12", "Three fours", ""]]


def test_a_named_column_is_not_guessed_for_another_part():
    text = "student_answer,score,reasoning\nThree fours,1,The student multiplies.\n"
    assert read_with(text, explanation="Student_Answer") == [["", "Three fours", "correct"]]


def test_a_repeated_heading_is_chosen_by_its_letter():
    with pytest.raises(SheetError, match=r"C “1\.0”, E “1\.0”\. Give its letter"):
        read_with(QUIZ, label="1.0")
    assert [row[2] for row in read_with(QUIZ, label="E")] == ["incorrect", "incorrect"]
    assert [row[2] for row in read_with(QUIZ, label="")] == ["", ""]


def test_a_missing_heading_is_refused_with_those_there_are():
    with pytest.raises(SheetError, match=r"No column is headed “Marks”.*A “name”"):
        read_with(QUIZ, label="Marks")


def test_named_headings_are_found_under_a_title_in_any_language():
    text = "Klasse 6;Montag\nAntwort;Begründung\n12;Drei mal vier\n"
    assert read_with(text, initial_answer="Antwort", explanation="Begründung") == [
        ["12", "Drei mal vier", ""]
    ]
