"""From the text that a model wrote to a validated value."""

import re

from pydantic import BaseModel

# Some chat templates put the opening tag in the prompt. A reply that starts with its JSON has no thinking.
_THINKING = re.compile(r"\A(?!\{|```).*?</think(?:ing)?>", re.DOTALL)
_FENCE = re.compile(r"\A```[a-zA-Z]*(.*)```\Z", re.DOTALL)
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


def parse_reply(text: str, reply_type: type[BaseModel]) -> BaseModel:
    """Raises ValueError unless the text is a whole reply with every part present and of the right type."""
    text = _THINKING.sub("", storable(text).strip()).strip()
    text = _FENCE.sub(r"\1", text)
    value = reply_type.model_validate_json(_ESCAPE.sub(_repair_escape, text), strict=True)
    _require_every_part(value)
    return value


def _repair_escape(escape: re.Match[str]) -> str:
    if escape["json"]:
        return escape[0]
    if escape["unstorable"]:
        return ""
    return "\\\\" + (_COMMAND_LETTERS[escape["control"].lower()] if escape["control"] else "")


def _require_every_part(value: object) -> None:
    """A field's default must not stand in for something that the model never said."""
    if isinstance(value, BaseModel):
        if missing := type(value).model_fields.keys() - value.model_fields_set:
            raise ValueError(f"Missing from the reply: {sorted(missing)}")
        value = list(vars(value).values())
    if isinstance(value, list | tuple):
        for part in value:
            _require_every_part(part)
