from pathlib import Path

import pytest

from datasets.sheets.errors import SeveralSheetsError, SheetError
from datasets.sheets.table import MAX_UPLOAD_BYTES, read_table
from tests.datasets.sheets.files import HEADINGS, TOP, ods, read, responses, xlsx, zipped

pytestmark = pytest.mark.slow

ROWS = [HEADINGS, [18, "6 × 3\nis 18", "correct"], [0.25, "a quarter", "partial"]]
XLS = Path(__file__).with_name("two-responses.xls").read_bytes()


@pytest.mark.parametrize("data", [xlsx(Class=ROWS), ods(ROWS), XLS], ids=["xlsx", "ods", "xls"])
def test_workbooks_are_told_apart_by_content(data):
    assert read(data) == [["18", "6 × 3\nis 18", "correct"], ["0.25", "a quarter", "partial"]]


def test_a_table_away_from_the_corner_keeps_its_row_numbers_and_formats():
    [response] = responses(xlsx(Class=[[], [], [None, *HEADINGS], [None, (0.5, "0%"), "half", True]]))
    assert (response.row, response.content.initial_answer, response.label) == (4, "50%", "correct")


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        (0.1 + 0.2, "0.3"),
        (0.00001, "0.00001"),
        (1200, "1200"),
        ((2.5, "0.00"), "2.50"),
        ((0.125, "0.00"), "0.125"),
        ((0.07, "0%"), "7%"),
        ((1200, "#,##0"), "1,200"),
        ((-3.5, '"$"#,##0.00_);[Red]("$"#,##0.00)'), "-$3.50"),
        ((3, "[$£-809]0.00"), "£3.00"),
        ((12, '0" cm"'), "12 cm"),
        ((-12.25, r"0.0\ \k\m"), "-12.25 km"),
        ((90, "General°"), "90°"),
        ((1.5, '# ?/?" in"'), "1 1/2 in"),
        ((4, '"x = "0'), "x = 4"),
        ((12, '"$"0" an hour"'), "$12 an hour"),
        ((1200, '0.0,"k"'), "1200.0"),
        ((1, '"Yes";;"No"'), "1"),
        ((3, r'_("$"* #,##0.00_);_("$"* \(#,##0.00\)'), "$3.00"),
        ((3, "0.00 [$€-407]"), "3.00€"),
        ((3, "[$-409]0"), "3"),
        ((2 / 3, "# ?/?"), "2/3"),
        ((-1.5, "# ?/?"), "-1 1/2"),
        ((1.5, "?/?"), "3/2"),
        (("=4+4", None, 8), "=4+4"),
        ("=4+4 is my sum", "=4+4 is my sum"),
        (("=SUM(D2:E2)", None, 8), "8"),
    ],
)
def test_numbers_and_sums_read_as_they_were_typed(cell, typed):
    assert read(xlsx(Class=[HEADINGS, [cell, "why", 1]])) == [[typed, "why", "correct"]]


def test_the_sheet_that_holds_responses_is_found():
    table = read_table(xlsx(Notes=[["Ask about question 2"]], Class=ROWS, Template=[HEADINGS], Spare=[]))
    assert (table.sheet, table.sheet_names) == ("Class", ("Notes", "Class", "Template", "Spare"))


@pytest.mark.parametrize("second", [ROWS, ROWS[1:]])
def test_two_sheets_of_responses_must_be_chosen_between(second):
    data = xlsx(Monday=ROWS, Notes=[["Room 4"]], Friday=second)
    with pytest.raises(SeveralSheetsError) as refusal:
        read_table(data)
    assert refusal.value.sheet_names == ("Monday", "Friday")
    assert len(read_table(data, "Friday").rows) == len(second)


def test_a_missing_sheet_is_named():
    with pytest.raises(SheetError, match=r"no sheet called “Friday”.*“Monday”"):
        read_table(xlsx(Monday=ROWS), "Friday")


@pytest.mark.parametrize(
    "data",
    [b"%PDF-1.7\n", zipped({"word/document.xml": "<a/>"}), xlsx(Class=ROWS)[:900], XLS[:600]],
    ids=["pdf", "docx", "half an xlsx", "half an xls"],
)
def test_other_and_damaged_files_are_refused(data):
    with pytest.raises(SheetError, match="not a spreadsheet"):
        read_table(data)


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: b"a" * (MAX_UPLOAD_BYTES + 1), "20 MB"),
        (lambda: zipped({str(part): bytes(2**20) for part in range(201)}), "200 MB"),
        (lambda: TOP + "1,a,1\n" * 50_001, "50,000 rows"),
        (lambda: xlsx(Class=[[1]] * 50_100), "50,000 rows"),
        (lambda: "a," * 2_001, "2,000 columns"),
        (lambda: xlsx(Class=[*ROWS, *[[]] * 40_000, [None] * 1_500 + ["stray"]]), "10,000,000 cells"),
        (lambda: f"{TOP}1,{'a' * 20_000},1", "Row 2 .* 20,001 characters"),
        (lambda: f"{TOP}1,{'a' * 200_000},1", "Row 2 .* more than 20,000 characters"),
    ],
)
def test_each_limit_is_named_in_its_refusal(make, limit):
    with pytest.raises(SheetError, match=limit):
        read(make())


def test_a_sheet_at_the_limits_is_read():
    assert len(read(f"Title\n{TOP}1,{'a' * 19_999},1\n" + "1,a,1\n" * 49_999)) == 50_000
