import datetime

import pytest

from datasets.sheets.errors import DateError, SheetError
from tests.datasets.sheets.files import HEADINGS, TOP, read, table_of, xlsx


def labels(values, **corrections):
    return [row[-1] for row in read(TOP + "".join(f"1,a,{value}\n" for value in values), **corrections)]


@pytest.mark.parametrize(
    "values",
    [
        [" CORRECT", "Partially Correct", "Incorrect."],
        ["right", "partly-right", "wrong"],
        ["Full credit", "partial_credit", "not correct"],
        ["C", "P", "I"],
        ["1.0", "partial", "0"],
        ["Yes", "partly", "no"],
        ["TRUE", "partial", "false"],
    ],
)
def test_labels_are_read_in_ordinary_spellings(values):
    assert labels(values) == ["correct", "partial", "incorrect"]


@pytest.mark.parametrize("values", [["1", "2", "4"], ["0", "1", "2"], ["1", "0.5", "0"], ["1", "-1"]])
def test_a_scale_is_asked_about_from_its_first_row(values):
    with pytest.raises(SheetError, match=r"Row 2 .*What do the scores"):
        labels(values)


def test_a_scale_is_read_once_every_score_is_explained():
    meanings = {"2": "correct", "1": "partial"}
    with pytest.raises(SheetError, match="Row 2 has the score “0”"):
        labels("012", label_meanings=meanings)
    assert labels("012", label_meanings=meanings | {"0": ""}) == ["", "partial", "correct"]


def test_the_creators_meanings_override_the_guess():
    assert labels("10", label_meanings={"0": "partial"}) == ["correct", "partial"]


@pytest.mark.parametrize("values", [["C", "A"], ["P", "F"], ["correct?"], ["incorect"]])
def test_an_unknown_label_is_named_with_the_allowed_ones(values):
    with pytest.raises(SheetError, match="correct, partial and incorrect") as refusal:
        labels(values)
    assert f"Row 2 has the label “{values[0]}”" in str(refusal.value)


@pytest.mark.parametrize("data", ["", "\n\n", TOP, TOP + ",,\n", "name,explanation\nStudent 1,\n"])
def test_a_file_without_responses_says_so(data):
    with pytest.raises(SheetError, match="no responses"):
        read(data)


def test_an_answer_without_an_explanation_is_a_response():
    assert read(TOP + "8,,incorrect\n9,,\n") == [["8", "", "incorrect"], ["9", "", ""]]


@pytest.mark.parametrize(
    ("data", "shown"),
    [
        (xlsx(Class=[HEADINGS, [(datetime.date(2025, 2, 5), "d-mmm"), "a", 1]]), "2025-02-05"),
        (TOP + "5-Feb,a,1\n", "5-Feb"),
    ],
    ids=["xlsx", "csv"],
)
def test_a_fraction_that_became_a_date_is_refused_until_settled(data, shown):
    with pytest.raises(DateError, match=f"Row 2 holds “{shown}”.*fraction such as 1/3 into a date"):
        read(data)
    assert read(data, dates_as_text=True)[0][0] == shown
    assert read(data, dates_as_fractions="month/day")[0][0] == "2/5"
    assert read(data, dates_as_fractions="day/month")[0][0] == "5/2"


def test_a_ratio_that_became_a_time_is_refused_until_settled():
    data = xlsx(Class=[HEADINGS, [(datetime.time(2, 15), "h:mm"), "a", 1]])
    with pytest.raises(DateError, match="ratio"):
        read(data)
    assert read(data, dates_as_text=True)[0][0] == "2:15"


def test_dates_in_other_columns_do_not_matter():
    data = xlsx(Class=[["Date", *HEADINGS], [(datetime.date(2025, 2, 5), "d-mmm"), 8, "a", 1]])
    assert read(data) == [["8", "a", "correct"]]


def test_a_failed_formula_is_not_read_as_a_blank():
    with pytest.raises(SheetError, match="Row 2 holds the error “#NAME"):
        read(xlsx(Class=[HEADINGS, [("=-y+1", None, "#NAME?"), "a", 1]]))


def test_responses_sorted_above_the_headings_are_not_dropped():
    with pytest.raises(SheetError, match=r"Row 1 .* above the headings in row 2"):
        read(f"1,a,correct\n{TOP}2,b,partial\n")


def test_one_column_cannot_be_two_parts():
    with pytest.raises(SheetError, match="more than once"):
        read(TOP + "1,a,correct\n", initial_answer=1)


def test_follow_ups_are_read_in_order():
    text = "explanation,reply_2,Follow-up 2,follow_up_1,Reply 1\na,e,d?,b?,c\nf,,,g?,\nh,,,,\n"
    assert [row[1:-1] for row in read(text)] == [["a", "b?", "c", "d?", "e"], ["f", "g?", ""], ["h"]]


@pytest.mark.parametrize("order", ["month/day", "day/month"])
@pytest.mark.parametrize(
    ("data", "typed"),
    [
        (xlsx(Class=[HEADINGS, [(datetime.date(1936, 5, 1), "mmm-yy"), "a", 1]]), "5/36"),
        (xlsx(Class=[HEADINGS, [(datetime.date(2020, 3, 1), "mmm-yy"), "a", 1]]), "3/20"),
        (TOP + "May-36,a,1\n", "5/36"),
    ],
    ids=["xlsx", "xlsx-this-century", "csv"],
)
def test_a_fraction_that_became_a_month_and_year_comes_back_whole(data, typed, order):
    with pytest.raises(DateError, match="fraction"):
        read(data)
    assert read(data, dates_as_fractions=order)[0][0] == typed


def test_a_student_who_mentions_the_answer_and_why_is_not_taken_for_the_headings():
    rows = ["How many rides?,How do you know?", "7,39/5", "The answer is 7,8 is why", "7,no halves"]
    assert len(read("\n".join(rows), initial_answer=0, explanation=1, undecided={})) == 3


def test_pasted_cells_split_at_their_tabs_whatever_their_commas_resemble():
    rows = ["7\tI divided\t1", "7\tMy answer is 7, and this is why, I think\t0", "8\tI rounded up\t0"]
    assert [row.cells for row in table_of("\n".join(rows)).rows] == [row.split("\t") for row in rows]


@pytest.mark.parametrize("above", ["Q1,Q2,Q3", "Rides quiz, period 3, Ms Lee"])
def test_headings_in_a_teachers_own_words_are_found_under_a_title_as_wide(above):
    assert read(f"{above}\nFinal answer,Why?,Teacher score\n7,No halves,correct") == [
        ["7", "No halves", "correct"]
    ]


def test_a_students_own_words_under_headings_that_say_nothing_are_not_headings():
    rows = "Q1,Q2\nx = 4,I subtracted\nMy answer is x = 4,the reason is I subtracted\nx = 5,guess"
    assert len(read(rows, initial_answer=0, explanation=1, undecided={})) == 3


def test_a_row_of_totals_is_not_read_as_a_response():
    rows = "explanation,answer,label\nI added,7,correct\nI guessed,8,incorrect\n"
    with pytest.raises(SheetError, match=r"Row 4 .* totals"):
        read(rows + "Total,15,\n")
    assert len(read(rows + "Total,15,incorrect\n")) == 3
