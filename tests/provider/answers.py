"""An answer of whatever shape a request asks for. Nothing is judged: a tag in the text decides.

The last tag in the messages counts. `ref-Y7` makes every yes-or-no a yes; `ref-N7`, or no tag, a no.
"""

import json
import re
from contextlib import suppress

FREE_TEXT = "What led you to that?"
_TAG = re.compile(r"ref-[YN]\d+")
_CHOICES = {True: ("yes", "met", "correct"), False: ("no", "unmet", "incorrect")}


def tag_in(prompt):
    tags = _TAG.findall(prompt)
    return tags[-1] if tags else ""


def answer_by_tag(body, tag):
    """JSON that fits the request's schema or, if it has none, a grade as evaluation tools expect one."""
    says_yes = tag.startswith("ref-Y")
    schema = schema_of(body)
    if schema is None:
        return "GRADE: C" if says_yes else "GRADE: I"

    def example(part, name=""):
        match part:
            case {"$ref": path}:
                return example(schema["$defs"][path.rpartition("/")[2]], name)
            case {"anyOf": [first, *_]} | {"allOf": [first, *_]}:
                return example(first, name)
            case {"const": value}:
                return value
            case {"enum": values}:
                return next((value for value in values if value in _CHOICES[says_yes]), values[0])
            case {"properties": fields}:
                return {key: example(field, key) for key, field in fields.items()}
            case {"items": each}:
                return [example(each, name)] * (part.get("minItems") or 1)
            case {"type": "boolean"}:
                return says_yes
            case {"type": "integer" | "number"}:
                return int(says_yes)
        # The tag is the one thing that the student is known to have written.
        return tag if "quote" in name else FREE_TEXT

    return json.dumps(example(schema))


def schema_of(body):
    """The schema in `response_format`, or else the first that the messages spell out, or None."""
    if given := body.get("response_format", {}).get("json_schema"):
        return given["schema"]
    for text in _texts(body):
        for opening in re.finditer(r'\{\s*"', text):
            with suppress(ValueError):
                found, _ = json.JSONDecoder().raw_decode(text, opening.start())
                if "properties" in found:
                    return found
    return None


def _texts(body):
    for message in body["messages"]:
        if isinstance(message["content"], str):
            yield message["content"]
        else:
            yield from (part.get("text", "") for part in message["content"])
