import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cdp.ui.diff import word_diff
from cdp.ui.maths import render


def parsed(text):
    return BeautifulSoup(render(text), "html.parser")


def test_maths_in_brackets_becomes_mathml():
    page = parsed(r"So \(\frac{3}{4} < x\), and \[x^2\]")
    assert [math["display"] for math in page("math")] == ["inline", "block"]
    assert page.mfrac and page.msup and page.mo.text == "<"


@pytest.mark.parametrize(
    "text",
    ["$14.89 or $20", "3*4*5", "x^{{2}} and {# of rides}", "<b>each</b> &amp;", r"\(x^\)", r"\( unclosed"],
)
def test_other_text_stays_as_typed(text):
    page = parsed(text)
    assert page.text == text and not page.find(True)


@pytest.mark.parametrize(
    "latex", [r"\text{<img src=x onerror=alert(1)>}", r"\href{javascript:alert(1)}{x}", r"\color{red}{x}"]
)
def test_a_formula_carries_no_markup_of_its_own(latex):
    for tag in parsed(rf"\({latex}\)").select(":not(span.formula)"):
        assert tag.name.startswith("m") and set(tag.attrs) <= {"display"}


def test_markup_inside_a_formula_is_shown_as_text():
    assert parsed(r"\(\text{<b>}\)").mtext.text == "<b>"


def test_a_diff_marks_whole_words():
    assert word_diff("Rounds the answer up.", "Rounds the answer down.") == [
        ("same", "Rounds the answer "),
        ("removed", "up"),
        ("added", "down"),
        ("same", "."),
    ]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ab .\n"), st.text("ab .\n"))
def test_a_diff_loses_nothing(old, new):
    pieces = word_diff(old, new)
    assert "".join(text for kind, text in pieces if kind != "removed") == new
    assert "".join("".join(text for kind, text in pieces if kind != "added").split()) == "".join(old.split())


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"25% \times 80", "25%×80"),
        (r"25\% \times 80", "25%×80"),
        (r"\begin{aligned}x&=1\end{aligned}", "x=1"),
        (r"\begin{aligned}x&=1\\[4pt]y&=2\end{aligned}", "x=1y=2"),
        (r"\text{\$5}", "$5"),
        (r"a\not=b", "a≠b"),
    ],
)
def test_a_formula_shows_all_that_was_typed(latex, shown):
    assert shown in parsed(rf"\({latex}\)").math.text


def test_a_spaced_row_break_does_not_open_a_formula():
    page = parsed(r"\[\begin{aligned}x&=1\\[4pt]y&=2\end{aligned}\]")
    assert [row.text for row in page("mtr")] == ["x=1", "y=2"]
    assert page.text == "x=1y=2"


@pytest.mark.parametrize(
    "latex",
    [
        r"x=1\\2y=4",
        r"\color{red}{5}6",
        r"\cancelto{1}{5}",
        r"a\not\le b",
        r"\mathbb{RQ}",
        r"\frac{1}",
        r"\begin{unknown}a&b\end{unknown}",
        "2^10",
        "10^-3",
        "2^(n+1)",
    ],
)
def test_a_formula_that_would_be_drawn_wrongly_stays_as_typed(latex):
    assert parsed(rf"\({latex}\)").text == rf"\({latex}\)"


def test_a_tables_rules_stay_between_the_same_rows_and_columns():
    page = parsed(r"\[\begin{array}{|c||cc}\hline 1&2&3\\4&5&6\\\hline\hline 7&8&9\end{array}\]")
    assert [row.text for row in page.select("mtr[data-ruled]")] == ["456"]
    assert [cell.text for cell in page.select("mtd[data-ruled]")] == ["1", "4", "7"]
