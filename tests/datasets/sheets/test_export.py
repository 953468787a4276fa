import csv
import io
import zipfile

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from datasets.content import LABELS, Content, FollowUp
from datasets.sheets.export import content_cells, content_headings, to_csv, to_xlsx
from tests.datasets.sheets.files import HEADINGS, read, responses

PIECES = [
    *"'\"=+-@,;|\t\n \\_\x01\x0b\x1a\x85\xa0\u2028\ufeff\uffff＝−😀",
    *["_x000D_", "_x005F", "x0041_", "<r>", "</r>", "&amp;", "0.50", "1e5", "3-Jan", "#NAME?", "TRUE"],
    *[",correct\n", "label", "explanation", "apostrophes_added", "yes", "sep=;", "```", "http://a"],
]
# Stored text has no NULs and no carriage returns.
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0\r")
TEXT = st.lists(st.sampled_from(PIECES) | CHARACTERS, max_size=6).map("".join)
FOLLOW_UPS = st.lists(st.builds(FollowUp, TEXT, TEXT).filter(any), max_size=2).map(tuple)
LABELLED = st.lists(
    st.tuples(st.builds(Content, TEXT, TEXT, FOLLOW_UPS), st.sampled_from(LABELS)), min_size=1
)
FORMULAS = ["=1+1", "+1", "-y", "@sum", " =1", "\t1", "\n=1", "{=1}", "＝1"]


@pytest.mark.parametrize("write", [to_csv, pytest.param(to_xlsx, marks=pytest.mark.slow)])
@seed(7)
@settings(deadline=None, database=None, max_examples=100)
@given(labelled=LABELLED, reason=TEXT)
def test_import_restores_exported_text(write, labelled, reason):
    headings = content_headings(content for content, _ in labelled)
    rows = [[*content_cells(content, headings), label, reason] for content, label in labelled]
    data = write([*headings, "label", "criterion_1_reason"], rows)
    assert [(response.content, response.label) for response in responses(data)] == labelled


@pytest.mark.parametrize("write", [to_csv, to_xlsx])
@pytest.mark.parametrize("text", ["_x000D_x000D_", "_x0041\x01", "<r>&</r>", "'=1", "''", "5-Feb"])
def test_text_that_looks_like_an_escape_survives(write, text):
    assert read(write(HEADINGS, [["-1", text, ""], ["1", text, ""]])) == [["-1", text, ""], ["1", text, ""]]


@pytest.mark.parametrize("write", [to_csv, to_xlsx])
def test_results_import_with_their_labels_and_no_question(write):
    extra = {"origin": "written", "labelled_by": "a", "verdict": "correct", "criterion_1_reason": "said so"}
    data = write(
        [*HEADINGS, *extra], [["", "a", None, *extra.values()], ["", "b", "partial", *extra.values()]]
    )
    assert read(data) == [["", "a", ""], ["", "b", "partial"]]


def test_no_csv_cell_starts_like_a_formula():
    text = to_csv(FORMULAS, [FORMULAS]).decode("utf-8-sig")
    assert {cell[0] for row in csv.reader(io.StringIO(text)) for cell in row[:-1]} == {"'", "{"}


def test_csv_numbers_stay_numbers_and_harmless_text_is_untouched():
    assert to_csv(["a", "b"], [["'tis", -0.2]]).decode("utf-8-sig") == '"a","b"\r\n"\'tis",-0.2\r\n'


def test_xlsx_holds_text_and_numbers_but_no_formula():
    data = to_xlsx(["a"], [[*FORMULAS, -0.2, None, 3]])
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(data)).read("xl/worksheets/sheet1.xml")
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1] == [*FORMULAS, -0.2, "", 3]
