"""What the local model can be asked to do: read a Yes or No, and write.

A task is a generator, which yields each stretch of tokens that it needs read. `batching` runs many together.
"""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from django.conf import settings

from cdp.local.opening import open_downloaded
from cdp.local.prompts import Prompt
from cdp.local.readouts import Readout
from cdp.refusal import Refusal

if TYPE_CHECKING:
    from cdp.local.network import Network, Stretch

T = TypeVar("T")
Task = Generator["Stretch", None, T]

# About 25,000 characters of English, which take two cores a minute and 0.6 GB.
LONGEST_PROMPT_TOKENS = 8000
LIKELIEST_TOKENS = 40


class TooLong(Refusal):
    def __init__(self) -> None:
        super().__init__("It is too long for the local model to read.", "too_long")


class Reading(NamedTuple):
    """What the model makes of a question. A margin above 0 means Yes."""

    margin: float
    # What a middle layer held: see `_state_of`.
    state: np.ndarray


class Written(NamedTuple):
    text: str
    # False if it ran out of tokens.
    is_whole: bool


def open_network() -> Network:
    """The local model, opened once. Raises ModelUnavailable."""
    return open_downloaded(settings.LOCAL_MODEL, _open)


def _open(source: str, *, local_files_only: bool) -> Network:
    from cdp.local.network import Network  # It imports torch, which takes seconds.

    return Network(source, local_files_only=local_files_only)


def read(prompt: Prompt, readout: Readout | None = None) -> Task[Reading]:
    """Asks a Yes or No question, and reads the answer without writing it."""
    network = open_network()
    if head := readout and readout.head_for(network.fingerprint):
        state = yield from read_state(prompt, head.depth)
        return Reading(head.margin(state), state)

    stretch = yield from read_prompt(prompt, network.depth)
    space = " " if prompt.opening else ""
    yes, no = (stretch.logits[network.encode(space + word)[0]] for word in ("Yes", "No"))
    return Reading(float(yes - no), _state_of(stretch, prompt))


def read_state(prompt: Prompt, depth: int) -> Task[np.ndarray]:
    """What the model holds of the prompt after this many layers."""
    stretch = yield from read_prompt(prompt, depth)
    return _state_of(stretch, prompt)


def write(
    prompt: Prompt, *, most_tokens: int, temperature: float = 0, seed: int = 0, stop: str = "\n"
) -> Task[Written]:
    """Carries on from the prompt's opening until `stop`, if there is one, or the end of the reply."""
    stretch = yield from read_prompt(prompt, open_network().depth)

    def has_stopped(text: str) -> bool:
        return bool(stop) and stop in text.lstrip()

    dice = np.random.default_rng(seed)
    written = yield from carry_on(stretch, has_stopped, most_tokens, temperature, dice)
    text = written.text.lstrip().partition(stop)[0] if stop else written.text
    return Written(text.strip(), written.is_whole)


def read_prompt(prompt: Prompt, depth: int) -> Task[Stretch]:
    """Reads a whole prompt, and returns its last stretch. Raises TooLong."""
    network = open_network()
    *shared, own = prompt.parts
    tokens = [*network.encode(own), *network.after_message, *network.encode(prompt.opening)]
    last = network.shared_start(shared, depth).followed_by(tokens)

    length = sum(each.length + len(each.unread) for each in last.chain)
    if length > min(LONGEST_PROMPT_TOKENS, network.longest_text):
        raise TooLong
    for stretch in last.chain:
        yield from read_to_end(stretch)
    return last


def read_to_end(stretch: Stretch, *more: int) -> Task[None]:
    stretch.unread += more
    while stretch.unread:
        yield stretch


def carry_on(
    stretch: Stretch,
    has_stopped: Callable[[str], object],
    most_tokens: int,
    temperature: float,
    dice: np.random.Generator,
) -> Task[Written]:
    """Writes token by token. The stretch never reads the last one, so another can take its place."""
    network = open_network()
    tokens: list[int] = []
    while True:
        tokens.append(_draw(stretch.logits, temperature, dice))
        text = network.decode(tokens)
        is_whole = tokens[-1] == network.end_token or bool(has_stopped(text))
        if is_whole or len(tokens) >= most_tokens:
            return Written(text, is_whole)
        yield from read_to_end(stretch, tokens[-1])


def _draw(logits: np.ndarray, temperature: float, dice: np.random.Generator) -> int:
    if not temperature:
        return int(logits.argmax())
    likeliest = np.argpartition(logits, -LIKELIEST_TOKENS)[-LIKELIEST_TOKENS:]
    # The largest after adding Gumbel noise is a draw from the softmax.
    return int(likeliest[(logits[likeliest] / temperature + dice.gumbel(size=len(likeliest))).argmax()])


def _state_of(stretch: Stretch, prompt: Prompt) -> np.ndarray:
    """Three states, joined: the mean over the last part, the message's end, and the last token."""
    network = open_network()
    states = np.concatenate(stretch.states, dtype=np.float32)
    end = len(states) - len(network.after_message) - len(network.encode(prompt.opening))
    return np.concatenate([states[: max(end, 1)].mean(axis=0), states[end], states[-1]], dtype=np.float16)
