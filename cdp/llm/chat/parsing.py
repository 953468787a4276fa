"""From the text that a model wrote to a validated value."""

import re
from contextlib import suppress

from pydantic import BaseModel

# Some chat templates put the opening tag in the prompt, so only the closing one can be relied on.
_THINKING_TAG = r"(?:think|thinking|thought|reasoning)>"
_END_OF_THINKING = re.compile(f"</{_THINKING_TAG}")
# Words may lead up to a fence, unless they open a thought or hold JSON of their own.
_FENCED = re.compile(rf"(?:(?!<{_THINKING_TAG}|```)[^{{])*```[a-zA-Z]*(.*)```", re.DOTALL)
_LAYOUT = re.compile(r"\\+[nrt]|[\s\\]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

# Models often write LaTeX with single backslashes, which JSON would read as a form feed (\frac), a tab
# (\times) or a new line (\neq). A new line before a word is common, so only known commands count there.
_ESCAPE = re.compile(
    r"""\\(?:
        (?P<unstorable> u0000 | u[dD][89abAB]\w\w(?!\\u[dD][c-fC-F]) | u[dD][c-fC-F]\w\w )
      | (?P<control> u000[8cC] | u0009(?=[a-z]) )
      | (?P<json>
            u[dD][89abAB]\w\w\\u\w{4} | u[0-9a-fA-F]{4} | ["\\/] | [tr](?![a-z])
          | (?!n(?:eq?|eg|u|ot|otin|abla|leq?|geq?|gtr|mid|cong|sim|ewline)(?![a-zA-Z.]))n
        )
    )?""",
    re.VERBOSE,
)
_COMMAND_LETTERS = {"u0008": "b", "u0009": "t", "u000c": "f"}


def storable(text: str) -> str:
    """The text without the characters that a database refuses."""
    return _UNSTORABLE.sub("", text)


def starts_with_answer(text: str) -> bool:
    return text.lstrip().startswith(("{", "```"))


def parse_reply(text: str, reply_type: type[BaseModel], shown: str = "") -> BaseModel:
    """The answer that ends the text. Raises ValueError unless it is whole, with every part of the right type.

    Anything before the end may be a draft. So that a student cannot write their own verdict, an answer is
    also refused if it was copied from `shown`, the text that the model was given.
    """
    text = storable(text)
    for start in [0, *(tag.end() for tag in _END_OF_THINKING.finditer(text))]:
        with suppress(ValueError):
            return _parse_answer(text[start:].strip(), reply_type, shown)
    raise ValueError("The reply does not end in a whole answer.")


def _parse_answer(text: str, reply_type: type[BaseModel], shown: str) -> BaseModel:
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    value = reply_type.model_validate_json(_ESCAPE.sub(_repair_escape, text), strict=True)
    _require_every_part(value)
    if _LAYOUT.sub("", text) in _LAYOUT.sub("", shown):
        raise ValueError("The answer was copied from the text to be judged.")
    return value


def _repair_escape(escape: re.Match[str]) -> str:
    if escape["json"]:
        return escape[0]
    if escape["unstorable"]:
        return ""
    return "\\\\" + (_COMMAND_LETTERS[escape["control"].lower()] if escape["control"] else "")


def _require_every_part(value: object) -> None:
    """Raises ValueError for a missing field, so that no default stands in for what was never said."""
    if isinstance(value, BaseModel):
        if missing := type(value).model_fields.keys() - value.model_fields_set:
            raise ValueError(f"Missing from the reply: {sorted(missing)}")
        value = list(vars(value).values())
    if isinstance(value, list | tuple):
        for part in value:
            _require_every_part(part)
