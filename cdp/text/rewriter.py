"""A list of regular-expression replacements, applied in order."""

import re
from collections.abc import Callable


class Rewriter:
    def __init__(self, *rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> None:
        self._rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def apply(self, text: str) -> str:
        """Each rule sees single spaces, whatever the rule before it left."""
        for pattern, replacement in self._rules:
            text, changes = pattern.subn(replacement, text)
            if changes:
                text = " ".join(text.split())
        return text
