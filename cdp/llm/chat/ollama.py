"""Noticing that Ollama has cut a prompt to fit its context, which it does without a word."""

import re

from pydantic import BaseModel

from cdp.llm.types import CHARACTERS_PER_TOKEN, Usage

SMALLEST_CONTEXT = 2048
# Ollama keeps a few tokens from the start of a prompt that it cuts.
KEPT_TOKENS = 4


class _LoadedModel(BaseModel):
    name: str = ""
    model: str = ""
    context_length: int = 0


class Loaded(BaseModel):
    """The reply to /api/ps, which alone gives the context that a model is really served with."""

    models: list[_LoadedModel]

    def context_of(self, model: str) -> int:
        """The model's context in tokens, or 0 if it is not stated."""
        names = {model.lower(), f"{model.lower()}:latest"}
        loaded = (each for each in self.models if names & {each.name.lower(), each.model.lower()})
        return next((each.context_length for each in loaded), 0)


def could_overflow(prompt: str, usage: Usage) -> bool:
    return len(prompt.encode(errors="replace")) + usage.output_tokens > SMALLEST_CONTEXT


def overflowed(prompt: str, usage: Usage, context: int) -> bool:
    """Whether the model lost sight of part of the prompt. `context` is 0 if it is not known."""
    read = usage.input_tokens
    # Every word takes at least one token, so a server that read fewer tokens than words skipped some.
    if SMALLEST_CONTEXT / 2 <= read < len(re.findall(r"\w+", prompt)):
        return True
    if not context:
        return False

    # Older releases cut a prompt to the whole context, and newer ones to half of it.
    is_full = read + usage.output_tokens >= context - KEPT_TOKENS
    is_halved = abs(read - context // 2) <= KEPT_TOKENS
    return is_full or is_halved or len(prompt) // CHARACTERS_PER_TOKEN > context


def overflow_error(context: int) -> str:
    size = f"'s context of {context:,} tokens" if context else ""
    return f"The text is too long for Ollama{size}, so only part of it was read. Raise OLLAMA_CONTEXT_LENGTH."
