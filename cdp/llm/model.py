"""One model on one server: a call to it, and what earlier calls have taught us about it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import httpx2
from pydantic import BaseModel

from cdp.llm.allowance import Allowances
from cdp.llm.attempts import REPLIES, CallEnding, CallReport
from cdp.llm.budget import Quote
from cdp.llm.chat import ollama
from cdp.llm.chat.body import build_body, must_reason, prompt_of, rejected_parameter, without
from cdp.llm.chat.completions import Completion, as_completion, read_completion, usage_of
from cdp.llm.chat.errors import read_error, wait_asked
from cdp.llm.pacer import Pacer, Slot
from cdp.llm.prices import cost
from cdp.llm.providers import PROVIDERS, is_cloud_model, tokens_charged
from cdp.llm.types import CHARACTERS_PER_TOKEN, ModelRequest, Usage

if TYPE_CHECKING:
    from cdp.llm.server import Server

# An answer that is cut off after this many tokens is going round in circles.
LOOPING_TOKENS = 1000


class Model:
    """Makes calls to one model. A request's `max_tokens` is here the allowance for that one call."""

    def __init__(self, server: "Server", name: str, pacer: Pacer) -> None:
        self.pacer = pacer
        self.allowances = Allowances()
        self._server = server
        self._provider = server.provider
        # An Azure deployment can be called anything, so its replies correct this.
        self._name = name
        self._accepted = PROVIDERS[server.provider].parameters
        # Kinds of request that have been answered. If one is refused later, its text is to blame.
        self._proven: set[tuple[type[BaseModel], frozenset[str], str]] = set()

    def first_allowance(self, request: ModelRequest) -> int:
        return self.allowances.first(request, must_reason(self._name, self._accepted))

    def quote(self, request: ModelRequest) -> Quote:
        body = build_body(request, self._accepted, self._name)
        return Quote.for_body(self._provider, self._name, body, request.max_tokens)

    def charge(self, request: ModelRequest) -> int:
        """The tokens that the call will take from the provider's rate limit."""
        prompt_tokens = len(prompt_of(request)) // CHARACTERS_PER_TOKEN
        return tokens_charged(self._provider, prompt_tokens, request.max_tokens)

    async def call(self, request: ModelRequest, slot: Slot) -> CallReport:
        """Make one HTTP call, and tell the pacer what it showed."""
        body = build_body(request, self._accepted, self._name)
        kind = (request.reply_type, self._accepted, self._name)
        response = await self._server.post(body)
        if isinstance(response, CallReport):
            return response

        if response.is_success and (completion := as_completion(response.text)):
            self._proven.add(kind)
            self.pacer.note_reply(slot, response.headers)
            attempt = await self._read(completion, response.text, request)
            return replace(attempt, raw=self._server.safe(attempt.raw))

        attempt = self._read_refusal(response, request, slot)
        if attempt.result is CallEnding.BAD_REQUEST and kind not in self._proven:
            return self._drop_what_was_refused(attempt, body)
        return attempt

    async def _read(self, completion: Completion, text: str, request: ModelRequest) -> CallReport:
        if self._provider == "azure":
            self._name = completion.model or self._name
        attempt = read_completion(completion, text, request, usage_of(completion, self._provider, self._name))

        is_looping = attempt.result is CallEnding.CUT_OFF and not attempt.was_thinking
        if is_looping and request.max_tokens >= LOOPING_TOKENS and self._provider == "compatible":
            self._accepted |= {"maxLength"}
        if attempt.result in REPLIES and self._provider == "ollama" and not is_cloud_model(self._name):
            return await self._unless_overflowed(attempt, prompt_of(request))
        return attempt

    async def _unless_overflowed(self, attempt: CallReport, prompt: str) -> CallReport:
        if not ollama.could_overflow(prompt, attempt.usage):
            return attempt
        # Asked every time, because a restart of Ollama may have changed it.
        context = await self._server.ollama_context(self._name)
        if not ollama.overflowed(prompt, attempt.usage, context):
            return attempt
        return CallReport(
            CallEnding.REJECTED, ollama.overflow_error(context), attempt.raw, usage=attempt.usage
        )

    def _read_refusal(self, response: httpx2.Response, request: ModelRequest, slot: Slot) -> CallReport:
        text = self._server.safe(response.text)
        wait = wait_asked(response.headers, text)
        attempt = read_error(response.status_code, text, wait, prompt_of(request))
        match attempt.result:
            case CallEnding.RATE_LIMITED:
                self.pacer.note_rate_limit(slot, response.headers, wait)
            case CallEnding.TOLD_TO_WAIT:
                self.pacer.note_overload(wait)
            case CallEnding.FAULT:
                # A call that the server says has failed is counted, but has no tokens to pay for.
                return replace(attempt, usage=Usage(1, cost=cost(self._provider, self._name, 0, 0)))
        return attempt

    def _drop_what_was_refused(self, attempt: CallReport, body: dict[str, Any]) -> CallReport:
        parameter = rejected_parameter(attempt.raw, body)
        if not parameter:
            return attempt
        self._accepted = without(self._accepted, parameter)
        return replace(attempt, result=CallEnding.BAD_PARAMETER)
