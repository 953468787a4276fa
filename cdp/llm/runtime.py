"""What every batch in a process shares: one event loop, and one Server for each endpoint."""

import asyncio
import threading
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from cdp.llm.types import Endpoint

if TYPE_CHECKING:
    from cdp.llm.server import Server

_lock = threading.Lock()
_servers: dict[Endpoint, "Server"] = {}


def event_loop() -> asyncio.AbstractEventLoop:
    with _lock:
        return _start_loop()


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="model-client", daemon=True).start()
    return loop


def server_for(endpoint: Endpoint) -> "Server":
    """The endpoint's one Server. Raises ProviderError if the address or the key cannot be sent at all."""
    from cdp.llm.server import Server  # The SDK is slow to import, and most commands never need it.

    with _lock:
        if endpoint not in _servers:
            _servers[endpoint] = Server(endpoint)
        return _servers[endpoint]


def list_models(endpoint: Endpoint) -> dict[str, date | None]:
    """The server's models, each with its announced shutdown date. Raises ProviderError."""
    return asyncio.run_coroutine_threadsafe(server_for(endpoint).list_models(), event_loop()).result()
