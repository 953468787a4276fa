import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from datasets.importing.layout import Layout, columns, guess_layout, label_values
from datasets.importing.responses import read_responses
from datasets.sheets.cells import filled_rows
from datasets.sheets.errors import SheetError
from datasets.sheets.table import Table
from tests.datasets.sheets.files import TOP, read, table_of

BODY = "8,I doubled 4,correct\n6,I added 2,incorrect\n"
EXPECTED = [["8", "I doubled 4", "correct"], ["6", "I added 2", "incorrect"]]


@pytest.mark.parametrize(
    "headings",
    [
        " Initial Answer ,EXPLANATION,Teacher's label",
        "studentAnswer,studentReasoning,groundTruth",
        "Answer,Response,Correct?",
        "Response,Justification,Grade",
        "Final answer,Explain your answer,Score",
        "7: What is the answer?,8: <p>How do you know?</p>,Mark",
        "Student's answer,Show your work,Rating",
        "answer,explanation,label (correct/partial/incorrect)",
    ],
)
def test_ordinary_headings_need_no_question(headings):
    assert read(f"{headings}\n{BODY}") == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        f"Explain your thinking: Year 8\nExported,Monday\n\n{TOP}{BODY}",
        f"Student,,Teacher\n{TOP}{BODY}",
        f"Labels:,correct,partial\n{TOP}{BODY}",
        "Year 8\n" + TOP + BODY.replace("\n", f"\n,,\nYear 8\n\ufeff{TOP.upper()}", 1),
    ],
)
def test_titles_and_repeated_headings_are_not_responses(text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize(
    "top",
    [
        "StartDate,ResponseId,Q1,Q2,label\nStart Date,Response ID,Your answer,Explain your thinking,\n{ids}",
        "StartDate,ResponseId,answer,explanation,label\nStart Date,Response ID,Double 4,Tell us more,\n{ids}",
        "StartDate,ResponseId,Q1,Q2,Q3\nStart Date,Response ID,What is the answer?,Why?,label\n",
        "Date,Respondent ID,Your answer,Explain,label\n,,Open-Ended Response,Open-Ended Response,\n",
        "name,id,31: What is your answer?,32: Explain how.,label\n",
    ],
)
def test_survey_exports_are_read_without_their_extra_headings(top):
    ids = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(4)) + ",\n"
    body = "".join(f"Monday,R_1,{line}\n" for line in BODY.splitlines())
    assert read(top.format(ids=ids) + body) == EXPECTED


def test_an_answer_key_is_not_the_students_answer():
    assert read("Correct answer,Answer given,explanation\n8,6,I added\n") == [["6", "I added", ""]]


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("answer,answer,explanation\n1,2,a\n", "initial answers"),
        ("What is 4 × 2?,explanation,label\n8,a,correct\n", "initial answers"),
        ("How many are in the class?,explanation,label\n8,a,correct\n", "initial answers"),
        ("Result,explanation,label\n8,a,correct\n", "initial answers"),
        ("answer,explanation,reasoning\n1,a,b\n", "explanations"),
        ("Response 1,Response 2,label\n1,a,correct\n", "explanations"),
        ("answer,label\n1,correct\n", "explanations"),
        ("answer,explanation,label,ground truth\n1,a,correct,partial\n", "labels"),
        ("answer,explanation,score,Monday\n1,a,1,partial\n", "labels"),
        ("answer,explanation,OK\n1,a,yes\n", "labels"),
        ("answer,explanation,model label\n1,a,correct\n", "labels"),
        (BODY, "explanations"),
    ],
)
def test_a_column_in_doubt_is_asked_about_and_not_left_out(text, part):
    with pytest.raises(SheetError, match=f"which column holds the {part}"):
        read(text)


def test_the_creator_may_say_that_there_is_no_such_column():
    [response] = read_responses(table_of("Seat,explanation,OK\n8,a,yes\n"), Layout(1, None, 1, None))
    assert (response.content.parts, response.label) == (["", "a"], "")


def test_names_and_ids_raise_no_question():
    assert read("Student name,item_id,explanation\nStudent 1,Q4,halved\n") == [["", "halved", ""]]


def test_cells_pasted_without_headings_lose_no_row():
    pasted = BODY.replace(",", "\t")
    assert guess_layout(table_of(pasted)).header_row == 0
    assert read(pasted, initial_answer=0, explanation=1) == EXPECTED


def test_a_students_words_are_not_taken_for_headings():
    table = table_of("8\tI doubled\tcorrect\nno answer\tI cannot explain\tincorrect\n")
    assert guess_layout(table).header_row == 0


def test_columns_are_listed_with_a_sample():
    table = table_of("Quiz\nanswer,1.0,,1.0\n,0,,1\n8,1,,1\n")
    assert columns(table, 2) == [(0, "A", "answer", "8"), (1, "B", "1.0", "0"), (3, "D", "1.0", "1")]


def test_label_values_are_counted_and_unknown_ones_left_open():
    table = table_of(TOP + "1,a,Right\n1,b,hmm\n1,c,\n1,d,Right \n")
    assert label_values(table, guess_layout(table)) == [("Right", 2, "correct"), ("hmm", 1, None)]


CELLS = st.sampled_from(
    ["", " ", "answer", "explanation", "label", "correct", "1", "²", "reply_1", "id", "x"]
)
POSITIONS = st.none() | st.integers(-1, 6)


@seed(3)
@settings(deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.lists(CELLS, max_size=5), max_size=5), st.builds(Layout, st.integers(-1, 6), *[POSITIONS] * 3)
)
def test_any_table_and_layout_give_responses_or_a_refusal(grid, chosen):
    table = Table(filled_rows(grid))
    for layout in (guess_layout(table), guess_layout(table, chosen.header_row), chosen):
        assert all(column.heading or column.sample for column in columns(table, layout.header_row))
        try:
            assert read_responses(table, layout)
        except SheetError as refusal:
            assert str(refusal).endswith(".")
