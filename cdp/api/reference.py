"""The OpenAPI document, rearranged for the page that shows it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

Json = dict[str, Any]

_LIMITS = {
    "maxLength": "Up to {:,} characters.",
    "maxItems": "Up to {:,}.",
    "maxProperties": "Up to {:,}.",
}


@dataclass(frozen=True)
class DescribedField:
    # With those that hold it, as in `results[].label`.
    name: str
    kind: str
    is_required: bool
    description: SafeString


@dataclass(frozen=True)
class DescribedRoute:
    anchor: str
    method: str
    path: str
    summary: str
    description: SafeString
    admits_scoring_tokens: bool
    # Each table's title, with its fields.
    sent: dict[str, list[DescribedField]]
    statuses: str
    answer: list[DescribedField]


class Reference:
    def __init__(self, document: Json) -> None:
        self.schemas = document["components"]["schemas"]

        topics = defaultdict(list)
        for path, methods in document["paths"].items():
            for method, operation in methods.items():
                topics[operation["tags"][0]].append(self._route(method, path, operation))
        self.topics = list(topics.items())

    def _route(self, method: str, path: str, operation: Json) -> DescribedRoute:
        sent = defaultdict(list)
        for each in operation["parameters"]:
            if each["in"] != "path":
                field = self._field(each["name"], each["schema"], each["required"])
                sent[each["in"].capitalize()].append(field)
        if body := operation.get("requestBody"):
            sent["Body"] = self._fields_of(_json_in(body))

        successes = {str(status): reply for status, reply in operation["responses"].items()}
        successes = {status: reply for status, reply in successes.items() if status.startswith("2")}
        return DescribedRoute(
            anchor=operation["operationId"],
            method=method.upper(),
            path=path.removeprefix("/api/v1"),
            summary=operation["summary"],
            description=_with_code(operation.get("description", "")),
            admits_scoring_tokens=operation["x-admits-scoring-tokens"],
            sent=dict(sent),
            statuses=" or ".join(successes),
            answer=self._fields_of(_json_in(next(iter(successes.values())))),
        )

    def _fields_of(self, schema: Json, within: str = "") -> list[DescribedField]:
        """Each field, followed by any that it holds."""
        schema = self._followed(schema)
        if "anyOf" in schema:
            return self._fields_of(schema["anyOf"][0], within)
        if "items" in schema:
            return self._fields_of(schema["items"], f"{within}[]")

        fields = []
        for key, inner in schema.get("properties", {}).items():
            name = f"{within}.{key}".removeprefix(".")
            fields.append(self._field(name, inner, key in schema.get("required", ())))
            fields += self._fields_of(inner, name)
        return fields

    def _field(self, name: str, schema: Json, is_required: bool) -> DescribedField:
        facts = schema.get("anyOf", [{}])[0] | schema
        sentences = [schema.get("description", "")]
        sentences += [wording.format(facts[limit]) for limit, wording in _LIMITS.items() if limit in facts]
        return DescribedField(name, self._kind(schema), is_required, _with_code(" ".join(sentences).strip()))

    def _kind(self, schema: Json) -> str:
        schema = self._followed(schema)
        if "anyOf" in schema:
            return " or ".join(map(self._kind, schema["anyOf"]))
        if "enum" in schema:
            return ", ".join(f'"{value}"' for value in schema["enum"])
        if "items" in schema:
            return f"list of {self._kind(schema['items'])}"
        return schema.get("format") or schema.get("type", "any")

    def _followed(self, schema: Json) -> Json:
        reference = schema.get("allOf", [schema])[0].get("$ref")
        return self.schemas[reference.rpartition("/")[2]] if reference else schema


def _json_in(message: Json) -> Json:
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _with_code(text: str) -> SafeString:
    """Our own words, with their `backticks` as code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))
