"""The connection to one endpoint, and its models."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from cdp.llm.attempts import UNMETERED_CALL, CallEnding, CallReport
from cdp.llm.chat.errors import read_error
from cdp.llm.chat.ollama import Loaded
from cdp.llm.chat.parsing import storable
from cdp.llm.model import Model
from cdp.llm.pacer import Pacer
from cdp.llm.providers import PROVIDERS, WIDE, api_url, is_nearby, shutdown_date
from cdp.llm.types import Endpoint, ProviderError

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
        self.provider = endpoint.provider
        self._key = endpoint.api_key.strip()
        self._url = api_url(endpoint)
        self._models: dict[str, Model] = {}
        self._shared_pacer = Pacer(PROVIDERS[self.provider])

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
        """Lends a client that has room. Each searches its whole pool for a request, so pools stay small."""
        with_room = (each for each, calls in self._lanes.items() if calls < LANE_WIDTH)
        sdk = next(with_room, None) or self._new_sdk()
        self._lanes[sdk] = self._lanes.get(sdk, 0) + 1
        try:
            yield sdk
        finally:
            self._lanes[sdk] -= 1

    def model(self, name: str) -> Model:
        if name not in self._models:
            preset = PROVIDERS[self.provider]
            # Rate limits are for each model, but a server of one's own has one queue for them all.
            pacer = Pacer(preset) if preset.width >= WIDE else self._shared_pacer
            self._models.setdefault(name, Model(self, name, pacer))
        return self._models[name]

    async def post(self, body: dict[str, Any]) -> httpx2.Response | CallReport:
        """Ask for a chat completion. Gives the server's reply, or else what became of the call."""
        try:
            # The low-level method skips the SDK's costly walk over parameters and reply.
            with self._lane() as sdk:
                return await sdk.post(
                    "/chat/completions", cast_to=httpx2.Response, content=json.dumps(body).encode()
                )
        except openai.APIStatusError as refusal:
            return refusal.response
        except openai.APIConnectionError as failure:
            if isinstance(failure.__cause__, httpx2.ConnectTimeout):
                return CallReport(CallEnding.TIMED_OUT, _UNREACHABLE)
            if isinstance(failure.__cause__, httpx2.ConnectError | httpx2.ProxyError):
                return CallReport(CallEnding.UNREACHABLE, _UNREACHABLE)
            return CallReport(CallEnding.FAULT, _BROKEN, usage=UNMETERED_CALL)

    async def ollama_context(self, model: str) -> int:
        """The context of a model that has just answered, in tokens; 0 if the server does not say."""
        try:
            loaded = await self._get(self._url.removesuffix("/v1") + "/api/ps")
            return Loaded.model_validate_json(loaded).context_of(model)
        except (openai.APIError, TimeoutError, ValueError):
            return 0

    async def list_models(self) -> dict[str, date | None]:
        try:
            listing = _Listing.model_validate_json(await self._get("/models"))
        except openai.APIStatusError as refusal:
            raise ProviderError(
                read_error(refusal.status_code, self.safe(refusal.response.text)).error
            ) from None
        except (openai.APIConnectionError, TimeoutError):
            raise ProviderError(f"{_UNREACHABLE} Check its address and that it is running.") from None
        except ValueError:
            raise ProviderError(
                "The server sent no list of models. Its address usually ends in /v1."
            ) from None
        return {model.id: model.shutdown_date or shutdown_date(model.id) for model in listing.data or []}

    async def _get(self, path: str) -> bytes:
        headers: dict[str, str | openai.Omit] = {}
        if self.provider == "anthropic":
            # Only its chat completions take a key in OpenAI's way.
            headers = {
                "Authorization": openai.omit,
                "x-api-key": self._key,
                "anthropic-version": "2023-06-01",
            }
        async with asyncio.timeout(LISTING_SECONDS):
            with self._lane() as sdk:
                response = await sdk.get(path, cast_to=httpx2.Response, options={"headers": headers})
        return response.content

    def safe(self, text: str) -> str:
        """Text from the server, fit to store and show: some servers repeat the key in their errors."""
        text = storable(text)
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text
