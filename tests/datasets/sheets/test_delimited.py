import csv
import io

import pytest

from datasets.sheets.errors import SheetError
from tests.datasets.sheets.files import HEADINGS, TOP, read, responses

ROWS = [
    ["18", 'it’s 6 × 3, so "18"; easy', "correct"],
    ["2.50", "first (1, 2)\nthen (2, 4)", "partial"],
    ["-y", "=4+4 ", "incorrect"],
    ["N/A", "'-5' is below zero", "incorrect"],
    ["007", "null", ""],
]


def written(**dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([HEADINGS, *ROWS])
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_every_dialect_gives_the_text_as_typed(encoding, delimiter, quoting):
    assert read(written(delimiter=delimiter, quoting=quoting).encode(encoding)) == ROWS


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_become_newlines(end):
    assert read(written(lineterminator="\n").replace("\n", end)) == ROWS


@pytest.mark.parametrize("wrapping", ["sep=;\n{}", "```csv\n{}```\n", "\n\n{};;\n \n"])
def test_what_surrounds_the_table_is_not_a_response(wrapping):
    assert read(wrapping.format(written(delimiter=";"))) == ROWS


def test_nuls_are_stripped():
    assert read(TOP + "4,ha\0lf,correct\0\n") == [["4", "half", "correct"]]


def test_a_space_after_each_comma_is_not_text():
    assert read('answer, explanation, label\n4, "so, half", correct\n') == [["4", "so, half", "correct"]]


def test_one_pasted_column_is_not_split_at_its_commas():
    assert read("explanation\nso, half\nwell, 4\n") == [["", "so, half", ""], ["", "well, 4", ""]]


def test_a_pasted_cell_may_start_with_a_quotation():
    pasted = 'answer\texplanation\n4\t"of" means times\n5\t"two\nlines"\n6\tit is 6" long\n'
    assert [row[1] for row in read(pasted)] == ['"of" means times', "two\nlines", 'it is 6" long']


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    assert [response.row for response in responses(TOP + '1,"a\nb",correct\n\n2,c,correct\n')] == [2, 4]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("later", ["3,fine,correct", '3,"quoted",correct', '3,it is 6",correct'])
def test_an_unclosed_quote_is_refused_at_its_own_row(separator, later):
    with pytest.raises(SheetError, match=r"Row 3 .*I halved.* quotation mark"):
        read(f'{TOP}1,ok,correct\n2,"I halved,partial\n{later}\n'.replace(",", separator))


@pytest.mark.parametrize(
    "text",
    [
        TOP + "1,ok,correct\n2,half, I think,correct\n",
        "label,answer,explanation\ncorrect,1,ok\ncorrect,2,half, I think\n",
        "explanation,answer,label\nok,1,1\nhalf, I think,1,\nok,1,0\n",
    ],
)
def test_a_row_with_more_cells_than_headings_is_refused(text):
    with pytest.raises(SheetError, match="Row 3 has 4 cells"):
        read(text)


def test_a_line_break_outside_quotes_is_refused():
    with pytest.raises(SheetError, match="Row 3 has too few cells"):
        read(TOP + "1,first line\nsecond line,correct\n")


def test_spare_or_missing_commas_at_the_end_of_a_row_are_harmless():
    assert read(TOP + "1,a,correct,,\n2,b\n") == [["1", "a", "correct"], ["2", "b", ""]]
