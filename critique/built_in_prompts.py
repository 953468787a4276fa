"""The prompts that ship with CDP. A migration reads them, so this imports no model."""

from pathlib import Path
from typing import Any

PROMPTS = {
    path.stem: path.read_text(encoding="utf-8").strip()
    for path in (Path(__file__).parent / "prompts").glob("*.txt")
}
DEFAULT_DEFINITION = PROMPTS["sharp"]

_DEFINITIONS = {
    "Sharper definition": DEFAULT_DEFINITION,
    "Plain definition": PROMPTS["plain"],
    "Plain with six examples": f"{PROMPTS['plain']}\n\n{PROMPTS['examples']}",
}
# The first is the default.
BUILT_IN_PROMPTS: list[dict[str, Any]] = [
    {"name": name + suffix, "definition": definition, "reasons_first": bool(suffix)}
    for name, definition in _DEFINITIONS.items()
    for suffix in (", reasoning first", "")
]


def with_verdicts(definition: str) -> str:
    """A definition as a model reads it.

    The rule on verdicts is not stored with a definition, so that it holds for every saved prompt and every
    pinned link, and no edit can drop it.
    """
    return f"{definition}\n\n{PROMPTS['verdicts']}"
