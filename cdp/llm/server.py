"""One endpoint's SDK client and pacer, and what we have learnt that its models accept."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

import httpx2
import openai
from pydantic import BaseModel

from cdp.llm.attempts import UNMETERED_CALL, Attempt, Result, read_completion, read_error
from cdp.llm.body import build_body, rejected_parameter, token_limit, without
from cdp.llm.budget import Quote
from cdp.llm.pacer import Pacer, Turn
from cdp.llm.parsing import storable
from cdp.llm.prices import cost
from cdp.llm.providers import PROVIDERS, api_url, is_nearby, shutdown_date
from cdp.llm.types import Endpoint, ProviderError, Request, Usage

LANE_WIDTH = 12
CONNECT_SECONDS = 5
LISTING_SECONDS = 15
# Shorter keys are placeholders for local servers, and hiding "x" would only garble replies.
SHORTEST_SECRET = 6

_UNREACHABLE = "The model server could not be reached."
_BROKEN = "The connection to the model server broke."


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own would carry an organisation, a project and other headers from the environment."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "cdp"}


class _ListedModel(BaseModel):
    id: str
    shutdown_date: date | None = None


class _Listing(BaseModel):
    data: list[_ListedModel] | None


class Server:
    def __init__(self, endpoint: Endpoint) -> None:
        self._provider = endpoint.provider
        self._key = endpoint.api_key.strip()
        self._url = api_url(endpoint)
        self._accepted: dict[str, frozenset[str]] = {}
        # Kinds of request that have been answered. If one is refused later, its text is to blame.
        self._proven: set[tuple[str, type[BaseModel], frozenset[str]]] = set()
        self.pacer = Pacer(PROVIDERS[endpoint.provider])
        if not (self._key.isascii() and self._key.isprintable()):
            raise ProviderError("The API key holds characters that no key has. Enter it again.")
        try:
            address = httpx2.URL(self._url)
        except httpx2.InvalidURL:
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise ProviderError(
                "The connection's address is not a web address. Enter it with http:// or https://."
            )
        if address.scheme == "http" and len(self._key) >= SHORTEST_SECRET and not is_nearby(self._url):
            raise ProviderError(
                "This address would carry the API key unencrypted. Use https://, or for a server "
                "on your own network, its private IP address."
            )
        self._tls = httpx2.create_ssl_context()
        # Each SDK client, and the calls that it has in flight.
        self._lanes = {self._new_sdk(): 0}

    def _new_sdk(self) -> _Sdk:
        return _Sdk(
            # The SDK insists on a key; servers that need none ignore it.
            api_key=self._key or "none",
            admin_api_key="",
            base_url=self._url,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=httpx2.AsyncClient(
                verify=self._tls,
                follow_redirects=False,
                limits=httpx2.Limits(keepalive_expiry=30),
                # The system's proxy would otherwise be sent the text meant for a local model.
                trust_env=not is_nearby(self._url),
            ),
        )

    @contextmanager
    def _lane(self) -> Iterator[_Sdk]:
        """A client looks through its whole pool for every request, so several small pools beat one large."""
        sdk = (
            next((each for each, calls in self._lanes.items() if calls < LANE_WIDTH), None) or self._new_sdk()
        )
        self._lanes[sdk] = self._lanes.get(sdk, 0) + 1
        try:
            yield sdk
        finally:
            self._lanes[sdk] -= 1

    def quote(self, request: Request) -> Quote:
        parameters = self._parameters(request.model)
        return Quote.for_body(
            self._provider, build_body(request, parameters), token_limit(request, parameters)
        )

    async def call(self, request: Request, turn: Turn) -> Attempt:
        """Make one HTTP call, and tell the pacer what it showed."""
        parameters = self._parameters(request.model)
        body, kind = build_body(request, parameters), (request.model, request.reply_type, parameters)
        try:
            # The low-level method skips the SDK's costly walk over parameters and reply.
            with self._lane() as sdk:
                response = await sdk.post(
                    "/chat/completions", cast_to=httpx2.Response, content=json.dumps(body).encode()
                )
        except openai.APIStatusError as refusal:
            response = refusal.response
        except openai.APIConnectionError as failure:
            if isinstance(failure.__cause__, httpx2.ConnectTimeout):
                return Attempt(Result.TIMED_OUT, _UNREACHABLE)
            if isinstance(failure.__cause__, httpx2.ConnectError | httpx2.ProxyError):
                return Attempt(Result.UNREACHABLE, _UNREACHABLE)
            return Attempt(Result.FAULT, _BROKEN, usage=UNMETERED_CALL)

        if response.is_success and (attempt := read_completion(response.text, self._provider, request)):
            self._proven.add(kind)
            self.pacer.note_reply(
                turn, response.headers, attempt.usage.input_tokens + attempt.usage.output_tokens
            )
            return replace(attempt, raw=self._safe(attempt.raw))

        text = self._safe(response.text)
        result, error = read_error(response.status_code, text)
        if result is Result.RATE_LIMITED:
            self.pacer.note_rate_limit(turn, response.headers)
        elif result is Result.FAULT:
            # A call that the server says has failed is counted, but has no tokens to pay for.
            return Attempt(
                result, error, text, usage=Usage(1, cost=cost(self._provider, request.model, 0, 0))
            )
        elif (
            result is Result.BAD_REQUEST
            and kind not in self._proven
            and (name := rejected_parameter(text, body))
        ):
            self._accepted[request.model] = without(self._parameters(request.model), name)
            result = Result.BAD_PARAMETER
        return Attempt(result, error, text)

    async def list_models(self) -> dict[str, date | None]:
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                with self._lane() as sdk:
                    response = await sdk.get("/models", cast_to=httpx2.Response)
            listing = _Listing.model_validate_json(response.content)
        except openai.APIStatusError as refusal:
            raise ProviderError(
                read_error(refusal.status_code, self._safe(refusal.response.text))[1]
            ) from None
        except (openai.APIConnectionError, TimeoutError):
            raise ProviderError(f"{_UNREACHABLE} Check its address and that it is running.") from None
        except ValueError:
            raise ProviderError(
                "The server sent no list of models. Its address usually ends in /v1."
            ) from None
        return {model.id: model.shutdown_date or shutdown_date(model.id) for model in listing.data or []}

    def _parameters(self, model: str) -> frozenset[str]:
        return self._accepted.get(model, PROVIDERS[self._provider].parameters)

    def _safe(self, text: str) -> str:
        """Text from the server, fit to store and show: some servers repeat the key in their errors."""
        text = storable(text)
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text
