import pytest

from criteria.guidance import guidance_for

SPLIT = "Accept any spelling. Whole units meets the first criterion; too dear meets the second."


@pytest.mark.parametrize(
    ("guidance", "first", "second"),
    [
        (
            SPLIT,
            "Accept any spelling. Whole units meets the first criterion",
            "Accept any spelling. too dear meets the second.",
        ),
        ("Criterion 2: accept a table.\nBe kind.", "Be kind.", "Criterion 2: accept a table.\nBe kind."),
    ],
)
def test_a_criterion_is_not_shown_what_is_said_of_another(guidance, first, second):
    assert [guidance_for(number, guidance, 2) for number in (1, 2)] == [first, second]


@pytest.mark.parametrize(
    "guidance",
    [
        "A graph meets the first or the second criterion.",
        "For criterion 1 and 2, accept a graph.",
        "Accept the first ride's price, but not the second.",
        "For criterion 5, accept a graph.",
        "Accept a graph; or a table.",
    ],
)
def test_guidance_that_may_concern_a_criterion_reaches_it_whole(guidance):
    assert [guidance_for(number, guidance, 2) for number in (1, 2)] == [guidance, guidance]
