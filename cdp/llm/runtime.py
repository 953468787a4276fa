"""What every batch in a process shares: one event loop, and one Server for each endpoint."""

import asyncio
import os
import threading
from typing import TYPE_CHECKING

from cdp.llm.types import Endpoint

if TYPE_CHECKING:
    from cdp.llm.server import Server

_lock = threading.Lock()
# Keyed by process, because a forked worker inherits these but not the thread that runs the loop.
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_servers: dict[tuple[int, Endpoint], "Server"] = {}


def event_loop() -> asyncio.AbstractEventLoop:
    process = os.getpid()
    with _lock:
        if process not in _loops:
            _loops[process] = asyncio.new_event_loop()
            threading.Thread(target=_loops[process].run_forever, name="model-client", daemon=True).start()
        return _loops[process]


def server_for(endpoint: Endpoint) -> "Server":
    """Raises ProviderError if the address or the key cannot be sent at all."""
    from cdp.llm.server import Server  # The SDK is slow to import, and most commands never need it.

    key = os.getpid(), endpoint
    with _lock:
        if key not in _servers:
            _servers[key] = Server(endpoint)
        return _servers[key]
