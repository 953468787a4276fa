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
    for tag in parsed(rf"\({latex}\)").find_all(True):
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
    ],
)
def test_a_formula_shows_all_that_was_typed(latex, shown):
    assert shown in parsed(rf"\({latex}\)").math.text
