"""What callers hand to the model client, and what they get back."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Annotated

from pydantic import BaseModel, Field

from cdp.refusal import Refusal

# Near enough for English, and how providers estimate a prompt for their rate limits.
CHARACTERS_PER_TOKEN = 4

# For a sentence or two in a reply. Some servers enforce the length; a longer reply still counts.
ShortText = Annotated[str, Field(json_schema_extra={"maxLength": 500})]


class ProviderError(Refusal):
    """The provider could not do what was asked."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "provider")


@dataclass(frozen=True)
class Endpoint:
    """Where calls go. `provider` is a key of PROVIDERS; a local server's key may be empty."""

    provider: str
    base_url: str
    api_key: str = field(repr=False)


@dataclass(frozen=True)
class ModelRequest:
    """One question for a model.

    `instructions` are the fixed, cacheable prefix; `content` is the part that varies, sent last.
    `max_tokens` is the most that the answer may take. The client starts lower, and adds room for thinking.
    """

    model: str
    instructions: str
    content: str
    reply_type: type[BaseModel]
    temperature: float = 0
    max_tokens: int = 2000
    # Among urgent calls, it goes first and waits out a rate limit: a student's score, but not a question.
    is_essential: bool = False


@dataclass(frozen=True)
class Usage:
    """Calls that may be billed. Cached tokens are among the input. Cost is in US dollars, None if unknown."""

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    _priced: tuple[int, float] = field(default=(0, 0.0), compare=False, repr=False)

    @property
    def priced(self) -> tuple[int, float]:
        """The calls with a known cost, and their dollars. One unknown must not hide the rest from a cap."""
        return self._priced if self.cost is None else (self.calls, self.cost)

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
            (self.priced[0] + other.priced[0], self.priced[1] + other.priced[1]),
        )


class Filtered(Enum):
    """Why the provider's content filter blocked a request or its reply."""

    SELF_HARM = auto()
    OTHER = auto()


@dataclass(frozen=True)
class ModelOutcome:
    """How a request ended.

    With no value, `error` says why and `raw` keeps the last reply. `stopped` means that the batch
    halted before the request was answered, so it can be tried later; otherwise the client gave up on it.
    `may_pass` means that the batch stopped for something that needs nobody to act, such as an outage.
    """

    value: BaseModel | None
    raw: str = ""
    error: str = ""
    stopped: bool = False
    usage: Usage = field(default=Usage(), compare=False)
    filtered: Filtered | None = None
    may_pass: bool = False
