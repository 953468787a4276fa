"""Waitress, fitted to the limit on open files, and kept from being filled by connections that say nothing."""

import socket
import time
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.receiver import FixedStreamReceiver
from waitress.server import BaseWSGIServer, create_server

from cdp.open_files import file_limit
from cdp.ui.sizes import PUBLIC, size_limit_of

# Most are for requests that are held until models reply: 150 of students', and as many from the API.
THREADS = 320
MOST_CONNECTIONS = 900
FEWEST_CONNECTIONS = 10
# Its socket, and SQLite's two files while its request is served.
FILES_A_CONNECTION = 3
# For the worker, calls to models and Python itself.
FILES_KEPT_BACK = 96
# How long a connection may stay silent while the server is full: between requests, and in an upload.
IDLE_SECONDS = 1
STALLED_SECONDS = 10

_BEHIND_PROXY: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for"}


def connection_limit() -> int:
    """How many connections to serve at once. Others wait in the system's queue, using none of our files."""
    affordable = (file_limit() - FILES_KEPT_BACK) // FILES_A_CONNECTION
    return max(FEWEST_CONNECTIONS, min(MOST_CONNECTIONS, affordable))


def listen(host: str, port: int) -> Any:
    """Returns a server that is ready to `run`."""
    sockets: dict[int, Any] = {}
    server = create_server(
        get_wsgi_application(),
        map=sockets,
        host=host,
        port=port,
        threads=THREADS,
        connection_limit=connection_limit(),
        asyncore_use_poll=True,
        max_request_body_size=256 * 2**20,
        url_scheme="https" if settings.BEHIND_TLS else "http",
        ident="",
        **(_BEHIND_PROXY if settings.TRUST_FORWARDED_FOR else {}),
    )

    # A host's name may stand for several addresses, each with a listener.
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
    return server


class _Discard(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        pass


class _Parser(HTTPRequestParser):
    """Drops a body that its page will refuse, where Waitress would first save it to disk.

    It is let through to its end, because a browser that is cut off while sending does not show the refusal.
    """

    path: str

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        size = self.content_length
        if size > PUBLIC.most_bytes and size > size_limit_of(self.path).most_bytes:
            self.body_rcv = FixedStreamReceiver(size, _Discard(0))


class _Channel(HTTPChannel):
    """A connection that gives up its place when it is idle and the server is full."""

    parser_class = _Parser

    def readable(self) -> bool:
        if self.server.in_connection_overflow and self._is_idle():
            self.will_close = True
        return super().readable()

    def _is_idle(self) -> bool:
        if self.requests or self.total_outbufs_len:
            return False

        is_uploading = self.request is not None and self.request.headers_finished
        patience = STALLED_SECONDS if is_uploading else IDLE_SECONDS
        return time.time() - self.last_activity > patience and not self._has_unread_bytes()

    def _has_unread_bytes(self) -> bool:
        """Whether the visitor has sent something that a busy server has yet to read."""
        try:
            return bool(self.socket and self.socket.recv(1, socket.MSG_PEEK))
        except OSError:
            return False
