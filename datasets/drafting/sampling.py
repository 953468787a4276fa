"""Sampling many one-line continuations at once from a small language model on the CPU.

An ordinary batch keeps a copy of the prompt for each row, and moving those copies takes most of the time.
Here all rows lie in one sequence, and a mask lets each see only its prompt and its own tokens.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from cdp.local.opening import load_cached_first
from cdp.local.processor import give_way

MAX_PROMPT_TOKENS = 700
MAX_OPENING_TOKENS = 40
# A small model drifts as it goes on, so a line this long stops when it next begins a sentence.
LONG_LINE_TOKENS = 24
MAX_LINE_TOKENS = 48
TRIES = 3
TEMPERATURE = 0.8
TOP_TOKENS = 40


@dataclass(frozen=True)
class Start:
    """A line to be finished. Equal prompts are read once; `opening` follows the prompt."""

    prompt: str
    opening: str
    seed: int


@dataclass
class _Continuation:
    number: int
    generator: Any
    opening_places: list[int]
    opening_logits: Any = None
    logits: Any = None
    tokens: list[int] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    tries: int = 1


class _PackedSequence:
    """Reads many lines in one pass. Each token is queued with the places of those that it follows."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.cache = None
        self.length = 0
        self.queued: list[tuple[int, list[int]]] = []

    def queue(self, tokens: Sequence[int], after: list[int]) -> list[int]:
        """Returns `after` followed by the places of the new tokens."""
        for token in tokens:
            after = [*after, self.length]
            self.queued.append((token, after))
            self.length += 1
        return after

    def read(self, places: Sequence[int]) -> Any:
        """The next-token logits at each of these queued places."""
        import torch

        mask = torch.full((len(self.queued), self.length), -torch.inf)
        for row, (_, visible) in zip(mask, self.queued, strict=True):
            row[visible] = 0
        output = self.model(
            input_ids=torch.tensor([[token for token, _ in self.queued]]),
            position_ids=torch.tensor([[len(visible) - 1 for _, visible in self.queued]]),
            attention_mask=mask[None, None],
            cache=self.cache,
            use_cache=True,
            logits_to_keep=torch.tensor(places) - (self.length - len(self.queued)),
        )
        self.cache = output.cache
        self.queued = []
        return output.logits[0]


def finish_lines(
    model_name: str, starts: Sequence[Start], accept: Callable[[str, bool], str | None]
) -> list[str | None]:
    """What `accept(line, cut_short)` makes of each line. One that it answers with None is drawn again."""
    tokeniser, model = load_cached_first(model_name, _open)
    import torch

    with torch.inference_mode():
        sequence = _PackedSequence(model)
        rows = _begin(starts, tokeniser, sequence)
        lines: list[str | None] = [None] * len(starts)
        while rows := [row for row in rows if _advance(row, tokeniser, accept, lines)]:
            give_way()
            for row in rows:
                row.places = sequence.queue(row.tokens[-1:], row.places)
            for row, logits in zip(rows, sequence.read([row.places[-1] for row in rows]), strict=True):
                row.logits = logits
        return lines


def _begin(starts: Sequence[Start], tokeniser: Any, sequence: _PackedSequence) -> list[_Continuation]:
    import torch

    def tokens(text: str, limit: int) -> list[int]:
        return tokeniser.encode(text, add_special_tokens=False, split_special_tokens=True)[-limit:]

    prompts = {
        prompt: sequence.queue(tokens(prompt, MAX_PROMPT_TOKENS), [])
        for prompt in dict.fromkeys(start.prompt for start in starts)
    }
    openings = [
        sequence.queue(tokens(start.opening, MAX_OPENING_TOKENS), prompts[start.prompt]) for start in starts
    ]
    logits = sequence.read([places[-1] for places in openings])
    return [
        _Continuation(number, torch.Generator().manual_seed(start.seed), places, first, first, places=places)
        for number, (start, places, first) in enumerate(zip(starts, openings, logits, strict=True))
    ]


def _advance(
    row: _Continuation, tokeniser: Any, accept: Callable[[str, bool], str | None], lines: list[str | None]
) -> bool:
    """Draws the row's next token, starting over if that ends a refused line. False once the row is done."""
    while True:
        top = row.logits.topk(TOP_TOKENS)
        choice = (top.values / TEMPERATURE).softmax(-1).multinomial(1, generator=row.generator)
        row.tokens.append(int(top.indices[choice]))
        line, newline, _ = tokeniser.decode(row.tokens, skip_special_tokens=True).partition("\n")
        ended = bool(newline) or row.tokens[-1] == tokeniser.eos_token_id
        limit = LONG_LINE_TOKENS if re.search(r"[.!?] \S*$", line) else MAX_LINE_TOKENS
        if not ended and len(row.tokens) < limit:
            return True
        lines[row.number] = accept(line, not ended)
        if lines[row.number] is not None or row.tries == TRIES:
            return False
        row.tokens = []
        row.places = row.opening_places
        row.logits = row.opening_logits
        row.tries += 1


def _open(model_name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    return (
        AutoTokenizer.from_pretrained(model_name, local_files_only=local_files_only),
        # Weights are often stored in half precision, which most processors handle slowly.
        AutoModelForCausalLM.from_pretrained(model_name, local_files_only=local_files_only, dtype="float32"),
    )
