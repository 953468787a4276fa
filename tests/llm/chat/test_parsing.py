import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from cdp.llm.chat.parsing import parse_reply
from tests.llm.asking import Verdict


def reason_from(written):
    return parse_reply(f'{{"reason": "{written}", "met": true}}', Verdict).reason


@pytest.mark.parametrize(
    "wrapping",
    ["%s", "```json\n%s\n```", "```%s```", "<think>{so}</think>\n%s", "Hmm.</think>\n```json\n%s\n```\n"],
)
def test_wrapping_is_removed_but_the_same_marks_inside_a_string_stay(wrapping):
    reason = "She wrote <think>no</think> and ```json {} ```"
    assert parse_reply(wrapping % json.dumps({"reason": reason, "met": False}), Verdict).reason == reason


@pytest.mark.parametrize(
    "text",
    [
        '{"reason": "r", "met": "false"}',
        '{"reason": "r", "met": "met-ish"}',
        '{"reason": "r", "met": 1}',
        '{"reason": "the arithmetic is correct"}',
        '{"reason": "r", "met": true',
        '<think>{"reason": "r", "met": true}',
        '{"reason": "r", "met": true} {"reason": "r", "met": false}',
        "",
    ],
)
def test_anything_but_a_whole_exact_reply_is_invalid(text):
    with pytest.raises(ValueError):
        parse_reply(text, Verdict)


def test_a_default_never_fills_in_a_missing_part():
    class Part(BaseModel):
        met: bool = True

    class Whole(BaseModel):
        parts: list[Part]

    with pytest.raises(ValueError):
        parse_reply('{"parts": [{"met": false}, {}]}', Whole)


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{3}{4} \times 8",
        r"x \neq 2, y \ne 3, z \notin A",
        r"\left( \beta \right) \text{ cm}",
        r"\(\underline{5} \div \sqrt{2}\) 50\%",
    ],
)
def test_latex_is_intact_whether_or_not_the_model_escaped_it(latex):
    assert reason_from(latex) == latex
    assert reason_from(latex.replace("\\", "\\\\")) == latex


def test_latex_spelt_with_control_codes_is_restored():
    assert reason_from(r"\u000crac{1}{2} \u0009imes 4") == r"\frac{1}{2} \times 4"


def test_real_line_breaks_stay_line_breaks():
    assert reason_from(r"First\nnext\nequal\r\ne.g. this") == "First\nnext\nequal\r\ne.g. this"


def test_characters_that_a_database_refuses_are_dropped():
    assert reason_from(r"a\u0000b\ud83dc\ude00d \ud83d\ude00" + "\0\ud800") == "abcd 😀"


@settings(derandomize=True, deadline=None)
@given(st.text(string.ascii_letters + string.punctuation + " 0−é😀"), st.booleans())
def test_properly_escaped_text_is_never_changed(text, ascii_only):
    reply = json.dumps({"reason": text, "met": True}, ensure_ascii=ascii_only)
    assert parse_reply(reply, Verdict).reason == text
