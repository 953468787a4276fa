import pytest

from cdp.text.notation import tokens
from datasets.content import Content, FollowUp
from datasets.encoder import encode
from datasets.similarity.reading import embedding_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thirty-six divided by four equals nine", "36 / 4 = 9"),
        (r"$36 \div 4 \geq \frac{1}{2}$", "36 / 4 >= 1 / 2"),
        ("two thirds, ¾", "2 / 3 , 3 / 4"),
        ("It isn’t −3", "it is not -3"),
        ("7-3 = 7 - 3", "7 - 3 = 7 - 3"),
        ("2 × -3", "2 * -3"),
        ("x² or x squared", "x ^ 2 or x ^ 2"),
        ("1,200.50 and .5 and 100", "1200.5 and 0.5 and 100"),
        ("", ""),
    ],
)
def test_notation_is_spelt_one_way(text, expected):
    assert tokens(text) == expected.split()


def test_only_the_students_explanation_is_embedded():
    content = Content("12", "I guessed.", (FollowUp("What about the slope?", "No idea"),))
    assert embedding_text(content) == "i guessed no idea"


@pytest.mark.parametrize(("answer", "expected"), [("Twelve", "12"), ("?", "?")])
def test_a_response_with_only_an_answer_has_a_text(answer, expected):
    assert embedding_text(Content(answer, "")) == expected


@pytest.mark.slow
def test_other_notation_is_close_and_a_shared_answer_is_not():
    explanations = ["I did 35 ÷ 7 = 5", "I divided thirty-five by seven and got five", "My friend told me"]
    texts = [embedding_text(Content("5", explanation)) for explanation in explanations]
    symbols, words, unrelated = encode("sentence-transformers/all-MiniLM-L6-v2", texts)
    assert symbols @ words > 0.85
    assert symbols @ unrelated < 0.5
