"""A scriptable OpenAI-compatible server on loopback, for any test that needs a model.

    with Provider(lambda body: content({"met": True})) as provider:
        ...  # Call provider.url, then look at provider.requests.

The script runs in the thread that serves the request, so it may block to hold a reply back.
"""

import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}


@dataclass(frozen=True)
class Reply:
    """A body that is not a string is sent as JSON. With no status, the server hangs up."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Received:
    """Header names are in lower case. A GET has no body."""

    path: str
    headers: dict
    body: dict | None


def content(value, *, finish_reason="stop", usage=USAGE, headers=None):
    """The model says `value`: a string as it stands, anything else as JSON."""
    message = {"role": "assistant", "content": value if isinstance(value, str) else json.dumps(value)}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Reply(200, {"object": "chat.completion", "choices": [choice], "usage": usage}, headers or {})


def error(status, code="error", *, message="", headers=None):
    return Reply(status, {"error": {"message": message or code, "type": code, "code": code}}, headers or {})


def hang_up():
    return Reply(None)


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    remaining = iter(replies)
    return lambda body: next(remaining, replies[-1])


def user_text(body):
    """The part of a request that varies."""
    return body["messages"][-1]["content"]


class Provider:
    """`script` answers chat completions, and `models` is the reply to a listing. Both may be replaced."""

    def __init__(self, script):
        self.script = script
        self.models = Reply(200, {"object": "list", "data": [{"id": "test-model"}]})
        self.requests = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        # The client remembers what it learns about an address, and ports get reused between tests.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{uuid.uuid4().hex[:8]}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.closed = True
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024
    closed = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # The client drops calls that it no longer wants.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self._serve(None, lambda body: self.server.provider.models)

    def do_POST(self):
        data = self.rfile.read(int(self.headers["content-length"]))
        if data:
            self._serve(json.loads(data), self.server.provider.script)

    def _serve(self, body, script):
        reply = hang_up()
        if not self.server.closed:
            headers = {name.lower(): value for name, value in self.headers.items()}
            self.server.provider.requests.append(Received(self.path, headers, body))
            reply = script(body)
        if reply.status is None:
            self.close_connection = True
            return
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"content-type": "application/json", "content-length": len(data)} | reply.headers
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
