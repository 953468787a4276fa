"""What a file shows is what is read, or else its sender is told."""

from pathlib import Path

import pytest

from datasets.sheets.errors import DateError, HiddenRowsError, SeveralSheetsError, SheetError
from datasets.sheets.export import to_csv
from datasets.sheets.table import read_table
from tests.datasets.sheets.files import HEADINGS, TOP, edited_xlsx, ods, read, with_part

pytestmark = pytest.mark.slow

ROWS = [HEADINGS, ["12", "Three fours", "correct"], ["7", "I added", "incorrect"]]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac-roman", "3x ≤ 12 so x ≤ 4 and that’s 12 ÷ 3"),
        ("cp1250", "Dzielę 12 ÷ 3, więc każdy dostaje równą część"),
        ("cp1251", "Я разделил двенадцать на три"),
        ("gbk", "12 ÷ 3 = 4，所以每个人分到四个苹果"),
        ("cp932", "十二個のりんごを三人で同じ数ずつ分けるので、答えは四個になります"),
        ("cp1252", "12 ÷ 3"),
    ],
)
def test_text_is_read_as_typed_in_each_encoding(encoding, text):
    assert read(f'{TOP}4,"{text}",correct\n'.encode(encoding)) == [["4", text, "correct"]]


def test_a_guessed_encoding_is_announced_and_can_be_overruled():
    # This is too little Japanese to detect.
    text = "12 ÷ 3 = 4なので、ひとり四つずつです"
    data = f"{TOP}4,{text},correct\n".encode("cp932")
    assert "was read as" in read_table(data).warning

    chosen = read_table(data, encoding="cp932")
    assert (chosen.rows[1].cells[1], chosen.warning) == (text, "")
    assert not read_table(f"{TOP}4,{text},correct\n".encode()).warning


def test_one_sign_at_the_end_of_a_long_file_is_intact():
    assert read(TOP + "4,I shared them out,correct\n" * 20_000 + "4,x ≤ 4,correct\n")[-1][1] == "x ≤ 4"


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "not in the encoding"), ("hex", "no encoding")])
def test_a_chosen_encoding_that_cannot_be_right_is_refused(encoding, message):
    with pytest.raises(SheetError, match=message):
        read_table(f"{TOP}4,12 ÷ 3,1".encode("cp1252"), encoding=encoding)


@pytest.mark.parametrize("saved", ["03. Apr", "3-avr.", "03-abr", "2026-04-03", "03.04.2026", "3/4/2026"])
def test_a_fraction_saved_as_a_date_is_asked_about_in_any_locale(saved):
    with pytest.raises(DateError, match=saved):
        read(f"{TOP}{saved},a,1\n")
    assert read(f"{TOP}{saved},a,1\n", dates_as_fractions="day/month")[0][0] == "3/4"


def test_an_error_saved_in_a_text_file_is_refused():
    with pytest.raises(SheetError, match="holds the error “#NAME"):
        read(f"{TOP}#NAME?,a,1\n")


@pytest.mark.parametrize("text", ["03. Apr", "3/4/2026", "#NAME?"])
def test_our_own_export_of_such_text_raises_no_question(text):
    assert read(to_csv(HEADINGS, [[text, "a", "correct"]])) == [[text, "a", "correct"]]


@pytest.mark.parametrize("inline_strings", [False, True])
@pytest.mark.parametrize(
    ("script", "shifted", "expected"),
    [
        (1, "2", "4² ok"),
        (1, "-3", "4⁻³ ok"),
        (1, "1/2", "4^(1/2) ok"),
        (1, "th", "4th ok"),
        (2, "5", "4₅ ok"),
    ],
)
def test_a_power_in_xlsx_stays_a_power(inline_strings, script, shifted, expected):
    def write(book, sheet):
        sheet.write_rich_string(2, 1, "4", book.add_format({"font_script": script}), shifted, " ok")

    assert read(edited_xlsx(ROWS, write, constant_memory=inline_strings))[1][1] == expected


def test_a_crossed_out_digit_does_not_join_its_correction():
    def write(book, sheet):
        sheet.write_rich_string(2, 1, "It is ", book.add_format({"font_strikeout": True}), "8", "7")

    assert read(edited_xlsx(ROWS, write))[1][1] == "It is ~~8~~7"

    struck = '<style:text-properties style:text-line-through-style="solid"/>'
    style = f'<style:style style:name="T1">{struck}</style:style>'
    text = 'It is <text:span text:style-name="T1">8</text:span>7'
    assert read(ods([HEADINGS, [7, text, 1]], styles=style))[0][1] == "It is ~~8~~7"


def test_a_power_in_ods_stays_a_power():
    style = (
        '<style:style style:name="T1"><style:text-properties style:text-position="super 58%"/></style:style>'
    )
    text = '10<text:span text:style-name="T1">2</text:span> is<text:s text:c="2"/>100\nso yes'
    assert read(ods([HEADINGS, [100, text, 1]], styles=style))[0][1] == "10² is  100\nso yes"


@pytest.mark.parametrize(
    ("cell", "typed"),
    [
        (("percentage", 0.5, "50%"), "50%"),
        (("percentage", 0.125, "13%"), "12.5%"),
        (("currency", 3.2, "$3.20"), "$3.20"),
        (("float", 0.125, "0.13"), "0.125"),
        (("float", 1.5, "1 1/2"), "1 1/2"),
    ],
)
def test_a_number_in_ods_is_read_as_shown_but_never_rounded(cell, typed):
    assert read(ods([HEADINGS, [cell, "why", 1]]))[0][0] == typed


def test_an_xls_file_comes_with_a_warning_of_what_is_lost():
    assert (
        "50% is read as 0.5" in read_table(Path(__file__).with_name("two-responses.xls").read_bytes()).warning
    )
    assert not read_table(ods(ROWS)).warning


@pytest.mark.parametrize(
    "data",
    [
        edited_xlsx(ROWS, lambda book, sheet: sheet.set_row(1, options={"hidden": True})),
        ods(ROWS, {2: 'table:visibility="filter"'}),
    ],
    ids=["xlsx", "ods"],
)
def test_hidden_rows_are_asked_about(data):
    with pytest.raises(HiddenRowsError, match="hidden or filtered rows: 2"):
        read(data)
    assert read(data, hidden_rows="skip") == ROWS[2:]
    assert read(data, hidden_rows="include") == ROWS[1:]


def add_hidden_sheet(book, sheet):
    old = book.add_worksheet("Old")
    old.write_row(0, 0, HEADINGS)
    old.write_row(1, 0, ["1", "Last year's", "correct"])
    old.hide()


def test_a_hidden_sheet_is_read_only_when_chosen():
    assert read(edited_xlsx(ROWS, add_hidden_sheet)) == ROWS[1:]

    data = edited_xlsx([["Notes"]], add_hidden_sheet)
    with pytest.raises(SeveralSheetsError, match="“Old” is hidden") as refusal:
        read_table(data)
    assert "Old" in refusal.value.sheet_names
    assert read_table(data, "Old").rows[1].cells[1] == "Last year's"


def test_a_merged_answer_belongs_to_every_row_that_it_reaches():
    rows = [
        HEADINGS,
        ["", "Three fours", "correct"],
        ["", "I counted", "partial"],
        [],
        ["", "idk", "incorrect"],
    ]
    data = edited_xlsx(rows, lambda book, sheet: sheet.merge_range("A2:A4", 12))
    assert read(data) == [
        ["12", "Three fours", "correct"],
        ["12", "I counted", "partial"],
        ["", "idk", "incorrect"],
    ]


def test_a_merged_answer_in_ods_belongs_to_every_row_that_it_reaches():
    rows = [HEADINGS, [12, "Three fours", "correct"], ["", "I counted", "partial"], ["", "idk", "incorrect"]]
    merged = b'office:value="12" table:number-rows-spanned="2"'
    data = with_part(ods(rows), "content.xml", lambda xml: xml.replace(b'office:value="12"', merged))
    assert [answer for answer, *_ in read(data)] == ["12", "12", ""]


@pytest.mark.parametrize(
    ("value", "shown", "expected"), [(12, "12 km/h", "12 km/h"), (12.25, "12.3 cm", "12.25 cm")]
)
def test_a_unit_in_ods_is_kept(value, shown, expected):
    assert read(ods([HEADINGS, [("float", value, shown), "I measured", "correct"]]))[0][0] == expected
