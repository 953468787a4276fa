"""How many tokens a model may write. Rate limits and caps are charged for all of them, used or not."""

from time import monotonic
from typing import get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from cdp.llm.attempts import CallReport
from cdp.llm.types import ModelRequest

# Sizes in tokens. They are guesses at an ordinary reply, and a cut-off corrects them.
MARGIN = 60
FIELD = 6
SHORT_TEXT = 45
FREE_TEXT = 250
ITEMS_IN_A_LIST = 5

# Thinking is taken out of the same allowance as the answer.
BRIEF_THINKING = 1000
LONG_THINKING = 4000
MOST_THINKING = 8000

GROWTH = 4
HEADROOM = 1.25
# So that one wordy reply does not slow a connection for good.
REMEMBER_SECONDS = 600


class Allowances:
    """What one model has lately needed for each kind of reply."""

    def __init__(self) -> None:
        self._needed: dict[type[BaseModel], tuple[int, float]] = {}

    def first(self, request: ModelRequest, thinks: bool) -> int:
        """The allowance to try first."""
        answer = min(request.max_tokens, MARGIN + _size(request.reply_type))
        return max(answer + (BRIEF_THINKING if thinks else 0), self._lately(request.reply_type))

    def learn(self, request: ModelRequest, cut_off: CallReport, used: int) -> None:
        """Note that after a cut-off, a reply of `used` tokens was finished within `request.max_tokens`."""
        too_few = cut_off.usage.output_tokens
        needed = min(request.max_tokens, int(max(used, too_few) * HEADROOM))
        if not used or (cut_off.was_thinking and used <= too_few):
            # The count is missing, or may leave out the thinking.
            needed = request.max_tokens
        if needed >= self._lately(request.reply_type):
            self._needed[request.reply_type] = (needed, monotonic() + REMEMBER_SECONDS)

    def _lately(self, reply_type: type[BaseModel]) -> int:
        tokens, until = self._needed.get(reply_type, (0, 0.0))
        return tokens if monotonic() < until else 0


def raised(request: ModelRequest, allowance: int, cut_off: CallReport) -> int:
    """The allowance to try after a cut-off. It is unchanged if there is no more to give."""
    if cut_off.was_thinking:
        wanted = min(max(GROWTH * allowance, LONG_THINKING), request.max_tokens + MOST_THINKING)
    else:
        wanted = min(GROWTH * allowance, request.max_tokens)
    return max(allowance, wanted)


def was_filled(allowance: int, cut_off: CallReport) -> bool:
    """Whether the allowance is what stopped the reply, as far as the server's count shows."""
    used = cut_off.usage.output_tokens
    return not used or used * HEADROOM >= allowance


def _size(kind: object) -> int:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return sum(FIELD + _size_of_field(field) for field in kind.model_fields.values())
    if get_origin(kind) is list:
        return ITEMS_IN_A_LIST * (1 + _size(get_args(kind)[0]))
    return FREE_TEXT if kind is str else 0


def _size_of_field(field: FieldInfo) -> int:
    # Of all the kinds of field, only ShortText adds to the schema.
    return SHORT_TEXT if field.json_schema_extra else _size(field.annotation)
