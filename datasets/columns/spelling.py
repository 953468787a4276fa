"""One spelling for a rater or a group, so that "HUMAN 1" in a later sheet is not a second "human_1"."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from datasets.models import Response

Value = TypeVar("Value")


def name_key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", name).casefold())


class StoredSpellings:
    def __init__(self, responses: Iterable[Response]) -> None:
        names: set[str] = set()
        values: set[tuple[str, str]] = set()
        for response in responses:
            names.update(response.rater_labels, response.criterion_labels, response.groups)
            values.update(response.groups.items())

        self.stored = names
        self.stored_values = values
        self.names = {name_key(name): name for name in sorted(names)}
        self.values = {(heading, name_key(value)): value for heading, value in sorted(values)}

    def renamed(self, by_name: Mapping[str, Value]) -> dict[str, Value]:
        return {
            name if name in self.stored else self.names.get(name_key(name), name): value
            for name, value in by_name.items()
        }

    def groups(self, groups: Mapping[str, str]) -> dict[str, str]:
        return {
            heading: value
            if (heading, value) in self.stored_values
            else self.values.get((heading, name_key(value)), value)
            for heading, value in self.renamed(groups).items()
        }
