"""The local model itself: its tokens, and one pass over the unread tokens of many texts.

An ordinary batch pads its rows and keeps a copy of their shared prompt for each. Here the rows lie end to
end, and only attention, which is cheap, is done for each apart. So no text can see another.
"""

import hashlib
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import torch
from transformers import AttentionInterface, AutoModelForCausalLM, AutoTokenizer

from cdp.local.formats import make_quick
from cdp.local.processor import give_way

# A long text is read in pieces of this many tokens.
PIECE_TOKENS = 256
# For SmolLM3 these take 0.45 GB.
MOST_SHARED_TOKENS = 6000
# What a model makes of a text is clearest about this far up.
STATE_HEIGHT = 0.6
# A chat template may hold today's date, which would change every verdict a little each day.
FIXED_DATE = "{% macro strftime_now(format) %}01 January 2026{% endmacro %}"

# One layer's keys and values.
Memory = tuple[torch.Tensor, torch.Tensor]


@dataclass(eq=False)
class Stretch:
    """Tokens that follow another stretch, and what the model has made of those that it has read."""

    before: "Stretch | None"
    unread: list[int]
    # How many layers read it.
    depth: int
    length: int = 0
    memories: list[Memory] = field(default_factory=list)
    # A middle layer's state at each token, in one array for each piece.
    states: list[Any] = field(default_factory=list)
    # At full depth, the logits of the token that comes next.
    logits: Any = None

    @property
    def chain(self) -> list["Stretch"]:
        return [*self.before.chain, self] if self.before else [self]

    def followed_by(self, tokens: list[int]) -> "Stretch":
        return Stretch(self, tokens, self.depth)

    @property
    def next_piece(self) -> list[int]:
        return self.unread[:PIECE_TOKENS]


class _RowOfPass:
    """One stretch's part in a pass. It changes the stretch only at the end, so a pass can stop anywhere."""

    def __init__(self, stretch: Stretch) -> None:
        self.stretch = stretch
        self.had_read = stretch.length
        self.tokens = stretch.next_piece
        self.own = stretch.memories
        self.earlier = [each.memories for each in stretch.chain[:-1]]
        self.start = sum(each.length for each in stretch.chain)
        self.memories: list[Memory] = []
        self.states: Any = None
        self.logits: Any = None

    def attend(self, layer: int, query: Any, key: Any, value: Any, scale: float) -> torch.Tensor:
        own = _joined([*self.own[layer : layer + 1], (key, value)])
        self.memories.append(own)
        keys, values = _joined([*(each[layer] for each in self.earlier), own])

        count = len(self.tokens)
        visible = torch.ones(count, keys.shape[2], dtype=torch.bool, device=keys.device).tril(self.start)
        # The heads that share their keys are stacked, so that the keys need no copy for each.
        stacked = query.reshape(1, keys.shape[1], -1, query.shape[-1])
        mask = visible.repeat(stacked.shape[2] // count, 1)
        attended = torch.nn.functional.scaled_dot_product_attention(stacked, keys, values, mask, scale=scale)
        return attended.reshape(query.shape).transpose(1, 2)

    def finish(self) -> None:
        stretch = self.stretch
        # Other work may have read a shared stretch while this pass gave way.
        if stretch.length != self.had_read:
            return
        stretch.length += len(self.tokens)
        stretch.unread = stretch.unread[len(self.tokens) :]
        stretch.memories = self.memories
        stretch.states = [*stretch.states, self.states]
        stretch.logits = self.logits


def _joined(memories: list[Memory]) -> Memory:
    keys, values = zip(*memories, strict=True)
    return torch.cat(keys, dim=2), torch.cat(values, dim=2)


def _scaled(states: torch.Tensor) -> Any:
    """Each token's state, scaled so that its mean square is 1."""
    return torch.nn.functional.rms_norm(states.float(), states.shape[-1:]).half().cpu().numpy()


def _attend_by_row(
    module: Any,
    query: Any,
    key: Any,
    value: Any,
    mask: None,
    *,
    rows: list[_RowOfPass],
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    counts = [len(row.tokens) for row in rows]
    pieces = zip(rows, query.split(counts, 2), key.split(counts, 2), value.split(counts, 2), strict=True)
    attended = [row.attend(module.layer_idx, query, key, value, scaling) for row, query, key, value in pieces]
    return torch.cat(attended, dim=1), None


AttentionInterface.register("by_row", _attend_by_row)


class Network:
    """An open language model of the Llama family: one that `needs.require_supported` accepts."""

    def __init__(self, source: str, *, local_files_only: bool) -> None:
        self._tokeniser = AutoTokenizer.from_pretrained(source, local_files_only=local_files_only)
        self._model = AutoModelForCausalLM.from_pretrained(
            source, local_files_only=local_files_only, dtype="bfloat16", attn_implementation="by_row"
        )
        # Tells this model from others, whatever its folder is called.
        self.fingerprint = hashlib.sha256(str(self._model.model.norm.weight.tolist()).encode()).hexdigest()
        make_quick(self._model)

        self.depth: int = self._model.config.num_hidden_layers
        self.longest_text: int = self._model.config.max_position_embeddings
        self.end_token: int = self._tokeniser.eos_token_id
        self.before_message, self.after_message = self._frame()

        self._markers = re.compile("|".join(map(re.escape, self._tokeniser.get_added_vocab())))
        # The last is the most recently used.
        self._shared: dict[tuple[bytes, int], Stretch] = {}
        self._lock = threading.Lock()

    def encode(self, text: str) -> list[int]:
        """The text's tokens. A marker of the model's own, such as the end of a message, stays text."""
        broken = self._markers.sub(lambda marker: f"{marker[0][0]} {marker[0][1:]}", text)
        return self._tokeniser.encode(broken, add_special_tokens=False)

    def decode(self, tokens: Sequence[int]) -> str:
        return self._tokeniser.decode(tokens, skip_special_tokens=True)

    def shared_start(self, parts: Sequence[str], depth: int) -> Stretch:
        """The start of a message with these parts, which other prompts may have had read already."""
        digest = hashlib.blake2b()
        stretch = None
        with self._lock:
            for part in ("", *filter(None, parts)):
                digest.update(hashlib.blake2b(part.encode()).digest())
                key = (digest.digest(), depth)
                known = self._shared.pop(key, None)
                stretch = known or Stretch(
                    stretch, self.encode(part) if stretch else self.before_message, depth
                )
                self._shared[key] = stretch
            self._forget_oldest()
        assert stretch
        return stretch

    @torch.inference_mode()
    def advance(self, stretches: Sequence[Stretch]) -> None:
        """Reads the next piece of each. Whatever comes before them must have been read."""
        body = self._model.model
        device = body.embed_tokens.weight.device
        # Deepest first, so that those that are done drop off the end.
        every_row = sorted(map(_RowOfPass, stretches), key=lambda row: -row.stretch.depth)
        ends = list(accumulate(len(row.tokens) for row in every_row))

        tokens = [token for row in every_row for token in row.tokens]
        places = [row.start + offset for row in every_row for offset in range(len(row.tokens))]
        hidden = body.embed_tokens(torch.tensor([tokens], device=device)).to(body.norm.weight.dtype)
        angles = body.rotary_emb(hidden, torch.tensor([places], device=device))

        for height, layer in enumerate(body.layers[: every_row[0].stretch.depth], 1):
            give_way()
            rows = [row for row in every_row if row.stretch.depth >= height]
            end = ends[len(rows) - 1]
            hidden = layer(hidden[:, :end], position_embeddings=[each[:, :end] for each in angles], rows=rows)
            for row, row_end in zip(rows, ends, strict=False):
                if height == self._state_layer(row.stretch):
                    row.states = _scaled(hidden[0, row_end - len(row.tokens) : row_end])

        if deepest := [row for row in every_row if row.stretch.depth == self.depth]:
            last = hidden[0, [end - 1 for end in ends[: len(deepest)]]]
            for row, logits in zip(deepest, self._model.lm_head(body.norm(last)), strict=True):
                row.logits = logits.to("cpu", torch.float32, copy=True).numpy()
        for row in every_row:
            row.finish()

    def _state_layer(self, stretch: Stretch) -> int:
        return stretch.depth if stretch.depth < self.depth else round(self.depth * STATE_HEIGHT)

    def _frame(self) -> list[list[int]]:
        """The tokens that the model's chat template puts before a message, and between it and the reply."""
        framed = self._tokeniser.apply_chat_template(
            [{"role": "user", "content": "\0"}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            chat_template=FIXED_DATE + self._tokeniser.get_chat_template(),
        )
        return [self._tokeniser.encode(text, add_special_tokens=False) for text in framed.split("\0")]

    def _forget_oldest(self) -> None:
        kept = sum(each.length + len(each.unread) for each in self._shared.values())
        while kept > MOST_SHARED_TOKENS and len(self._shared) > 8:
            oldest = self._shared.pop(next(iter(self._shared)))
            kept -= oldest.length + len(oldest.unread)
