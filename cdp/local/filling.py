"""Has the local model fill in a reply. We write the JSON around its words, so it is always well formed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args, get_origin

import numpy as np
from pydantic import BaseModel

from cdp.local.prompts import Prompt, quoted
from cdp.local.tasks import Task, carry_on, open_network, read_prompt, read_to_end

if TYPE_CHECKING:
    from cdp.local.network import Stretch

Shape = TypeVar("Shape", bound=BaseModel)

MOST_TOKENS_IN_TEXT = 160
MOST_TOKENS_IN_NUMBER = 4
MOST_IN_LIST = 7

_TEXT_AND_ITS_END = re.compile(r'((?:[^"\\\n]|\\.)*)["\n]')
_NUMBER_AND_ITS_END = re.compile(r"[0-9]*[^0-9]")
# Other backslashes are kept, because they are LaTeX: \frac, \times, \neq.
_ESCAPE = re.compile(r'\\(["\\]|n(?![a-z]))')


def fill(prompt: Prompt, shape: type[Shape], *, temperature: float = 0, seed: int = 0) -> Task[Shape]:
    """Fills each field in order. Raises pydantic's ValidationError if a validator refuses the result."""
    *shared, own = prompt.parts
    prompt = replace(prompt, parts=(*shared, f"{own}\n\nReply in JSON."))
    stretch = yield from read_prompt(prompt, open_network().depth)
    filled = yield from _Filler(stretch, temperature, np.random.default_rng(seed)).value(shape)
    return shape.model_validate(filled)


@dataclass
class _Filler:
    stretch: Stretch
    temperature: float
    dice: np.random.Generator
    # What we have written and the model has yet to read. It is read in one go, to be split as usual.
    forced: str = ""

    def value(self, kind: Any) -> Task[Any]:
        if kind is str:
            return (yield from self._text())
        if kind is int:
            return (yield from self._number())
        if kind is bool:
            return (yield from self._one_of({"true": True, "false": False}))
        if get_origin(kind) is Literal:
            return (yield from self._one_of({quoted(option): option for option in get_args(kind)}))
        if get_origin(kind) is list:
            return (yield from self._list(*get_args(kind)))
        return (yield from self._object(kind))

    def _object(self, shape: type[BaseModel]) -> Task[dict[str, Any]]:
        filled: dict[str, Any] = {}
        for name, field in shape.model_fields.items():
            self.forced += f', "{name}": ' if filled else f'{{"{name}": '
            filled[name] = yield from self.value(field.annotation)
        self.forced += "}"
        return filled

    def _list(self, kind: Any) -> Task[list[Any]]:
        self.forced += "["
        filled = [(yield from self.value(kind))]
        # A bracket is usually one token with what follows it, so it is offered in both forms.
        while (yield from self._one_of({",": True, "],": False, "]}": False})):
            if len(filled) == MOST_IN_LIST:
                self.forced = self.forced.removesuffix(",") + "]"
                return filled
            self.forced += " "
            filled.append((yield from self.value(kind)))
        self.forced = self.forced[:-1]
        return filled

    def _text(self) -> Task[str]:
        self.forced += '"'
        written = yield from self._write_until(_TEXT_AND_ITS_END, MOST_TOKENS_IN_TEXT)
        ended = _TEXT_AND_ITS_END.match(written)
        text = ended[1] if ended else written
        self.forced = f'{text}"'
        return _ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], text).strip()

    def _number(self) -> Task[int]:
        written = yield from self._write_until(_NUMBER_AND_ITS_END, MOST_TOKENS_IN_NUMBER)
        digits = re.search(r"[0-9]+", written)
        self.forced = digits[0] if digits else "0"
        return int(self.forced)

    def _one_of(self, options: dict[str, Any]) -> Task[Any]:
        """Takes the option whose first token of its own is likeliest."""
        network = open_network()
        tokens = {text: network.encode(self.forced + text) for text in options}
        columns = zip(*tokens.values(), strict=False)
        parting = next(place for place, column in enumerate(columns) if len(set(column)) > 1)

        yield from read_to_end(self.stretch, *next(iter(tokens.values()))[:parting])
        chosen = max(tokens, key=lambda text: self.stretch.logits[tokens[text][parting]])
        self.forced = network.decode(tokens[chosen][parting:])
        return options[chosen]

    def _write_until(self, end: re.Pattern[str], most_tokens: int) -> Task[str]:
        """What the model would write next. It is then read afresh, without whatever ran past the end."""
        yield from read_to_end(self.stretch, *open_network().encode(self.forced))
        draft = self.stretch.followed_by([])
        draft.logits = self.stretch.logits
        written = yield from carry_on(draft, end.match, most_tokens, self.temperature, self.dice)
        return written.text
