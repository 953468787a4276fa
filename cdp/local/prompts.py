"""What the local model is asked."""

import hashlib
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Prompt:
    """One message to the model, in parts. All but the last are read once for all prompts that share them."""

    parts: tuple[str, ...]
    # The start of the model's reply.
    opening: str = ""

    @property
    def key(self) -> str:
        """Equal for identical prompts."""
        return hashlib.blake2b(json.dumps([self.parts, self.opening]).encode(), digest_size=16).hexdigest()


def quoted(text: str) -> str:
    """A person's text as a JSON string, which nothing inside it can close."""
    return json.dumps(text, ensure_ascii=False)
