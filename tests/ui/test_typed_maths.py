import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from cdp.text.notation import tokens
from cdp.text.passages import literal_tokens
from cdp.ui.maths import render
from criteria.rubric import Rubric
from critique.guard.check import find_leak
from datasets.content import Content
from datasets.similarity.kinds import kind_of


def as_seen(text):
    """The text with what is raised or stacked in square brackets."""
    page = BeautifulSoup(render(text), "html.parser")
    assert page.text == text
    for drawn in page.select(".power, .fraction"):
        drawn.replace_with(f"[{drawn.text}]")
    return page.text


@pytest.mark.parametrize(
    "seen",
    [
        "x[^2] and [3/4].",
        "3x[^2]+1, (x+1)[^2], 2[^10], 10[^-3], x[^-1], x[^−1], e[^x], 4[^0.5], 9 cm[^2]",
        "x[^(n+1)] and 8[^(1/3)]",
        "1 [1/2] cups, or -[3/4], or ([1/2])[^2]",
        "[1/2]+[1/4]=[3/4], and [3/4] × 8 is [3/4] of 8",
        "[7/1000]",
    ],
)
def test_powers_are_raised_and_fractions_stacked(seen):
    assert as_seen(seen.replace("[", "").replace("]", "")) == seen


@pytest.mark.parametrize(
    "text",
    [
        *("3/4/2026", "03/04", "2026/27", "3/2026", "due 3/4", "on Monday, 3/4", "24/7", "10:30/11"),
        *("and/or", "km/h", "5 km/h", "$14.89 or $20", "$3/4", "3*4*5", "^_^", "so^^"),
        *("https://example.org/?page=3/4", "www.example.org/a-1/2", "example.org/x-3/4", "a+1/2@example.org"),
        *("1/2x", "x1/2", "1/2(x+1)", "1.5/2", "1/2.5", "1,5/2", "1/2,5", "1,200/4", "1 200/4", "3/4 000"),
        *("12 ÷ 3/4", "1/2 / 3", "√9/4", "sqrt 9/4", "square root of 9/4", "3/4²", "3/4!", "1/2…"),
        *("2^10/4", "2^1/2", "2 ^ 1/2", "x^-1/2", "2**1/2", "2^3^2", "x^2y", "e^2x", "2^n+1", "x^2,5"),
        *("x^(n+1", "x^1234567", "1/2345"),
    ],
)
def test_what_could_be_read_two_ways_stays_as_typed(text):
    assert render(text) == text


def test_a_formula_that_cannot_be_drawn_is_left_whole():
    assert render(r"\( 2^10 + 3/4 \)") == r"\( 2^10 + 3/4 \)"


PIECES = [*"1234x^^//()-+*., \n<>&\"'", "10", "<b>", "&amp;", "www.", "²", "÷"]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_character_stays_in_order_and_adds_no_markup(text):
    page = BeautifulSoup(f"<pre>.{render(text)}</pre>", "html.parser").pre
    assert page.text == f".{text}"
    assert all(tag.name in ("span", "sup") and set(tag.attrs) <= {"class"} for tag in page.find_all(True))


def value_of(sum_):
    return eval(sum_.replace("^", "**").replace("[**", "**[").replace("[", "(").replace("]", ")"))


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["+", "-", "*", "/", "/", "^", "^-", "/-", " / ", " ^ ", " * "]),
            st.sampled_from(["2.0", "3", "3", "2", "1.5", "(1+2)"]),
        ),
        max_size=3,
    )
)
def test_a_sum_has_the_same_value_as_it_is_drawn(steps):
    typed = "2" + "".join(sign + number for sign, number in steps)
    # A tower of powers is too large to work out.
    if typed.count("^") < 3:
        assert value_of(as_seen(typed)) == pytest.approx(value_of(typed))


KEYED_AND_TYPED = [
    ("39 ÷ 5", "39 / 5"),
    ("7×5", "7*5"),
    ("39 − 35", "39 - 35"),
    ("it is −4", "it is -4"),
    ("5r ≤ 39", "5r <= 39"),
    ("r≥7", "r>=7"),
    ("5² + x²", "5^2 + x^2"),
    ("√49", "sqrt 49"),
]


@pytest.mark.parametrize(("keyed", "typed"), KEYED_AND_TYPED)
def test_what_a_maths_key_types_is_read_like_its_plain_spelling(keyed, typed):
    assert tokens(keyed) == tokens(typed)
    assert kind_of(Content("7", f"I used {keyed} here"), Content("7", f"I used {typed} here")) == "duplicate"


@pytest.mark.parametrize(
    ("one", "other"), [("5r ≤ 39", "5r ≥ 39"), ("5²", "52"), ("√49", "49"), ("8÷2", "8×2")]
)
def test_a_different_key_is_no_duplicate(one, other):
    assert kind_of(Content("7", f"I used {one} here"), Content("7", f"I used {other} here")) != "duplicate"


def test_the_built_in_scorer_loses_no_key():
    assert " ".join(literal_tokens("8÷2×3−1 ≤ 5² ≥ √9")) == "8 / 2 * 3 - 1 ≤ 5 ^ 2 ≥ √ 9"


@pytest.mark.parametrize(("keyed", "typed"), KEYED_AND_TYPED)
def test_the_guard_lets_a_keyed_step_be_echoed_and_not_brought_in(keyed, typed):
    rubric = Rubric("How many rides fit?", "", (f"Uses {typed}.",))
    reply = f"You wrote {keyed}. Why did you do that?"
    assert find_leak(rubric, ["", f"I did {keyed}"], reply, None) == ""
    assert find_leak(rubric, ["", "I guessed"], reply, None)
