"""The HTTP server. It reads requests itself, since http.server is slow enough to show in benchmarks."""

import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer

from tests.provider.replies import Reply, hang_up


@dataclass(frozen=True)
class Received:
    """Header names are in lower case. A GET has no body."""

    path: str
    headers: dict
    body: dict | None


class Provider:
    """`script` answers chat completions, and `models` is the reply to a listing. Both may be replaced.

    A script may also have `routes`: further scripts, each under the ending of the paths that it answers.
    """

    def __init__(self, script, *, port=0, keep_requests=True):
        self.script = script
        self.models = Reply(200, {"object": "list", "data": [{"id": "test-model"}]})
        self.requests = []
        self._keep_requests = keep_requests
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.provider = self
        self.origin = f"http://127.0.0.1:{self._server.server_address[1]}"
        # The client remembers what it learns about an address, and ports get reused between tests.
        self.url = f"{self.origin}/{uuid.uuid4().hex[:8]}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.closed = True
        self._server.shutdown()
        self._server.server_close()

    def reply_to(self, request):
        if self._keep_requests:
            self.requests.append(request)
        for ending, script in getattr(self.script, "routes", {}).items():
            if request.path.endswith(ending):
                return script(request.body)
        return self.models if request.body is None else self.script(request.body)


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 2048
    closed = False


class _Handler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        # The client drops calls that it no longer wants.
        with suppress(ConnectionError):
            while request := self._read():
                reply = hang_up() if self.server.closed else self.server.provider.reply_to(request)
                if reply.status is None:
                    return
                self._write(reply)
                if "close" in (request.headers.get("connection"), reply.headers.get("connection")):
                    return

    def _read(self):
        """The next request, or None once the client has gone."""
        first_line = self.rfile.readline().decode("latin-1").split()
        if len(first_line) != 3:
            return None

        headers = {}
        while line := self.rfile.readline().decode("latin-1").strip():
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()

        method, path, _ = first_line
        if method == "GET":
            return Received(path, headers, None)
        length = int(headers.get("content-length", 0))
        data = self.rfile.read(length)
        return Received(path, headers, json.loads(data)) if data and len(data) == length else None

    def _write(self, reply):
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        headers = {"content-type": "application/json", "content-length": len(data)} | reply.headers
        lines = [
            f"HTTP/1.1 {reply.status} Scripted",
            *(f"{name}: {value}" for name, value in headers.items()),
        ]
        self.wfile.write("\r\n".join(lines).encode("latin-1") + b"\r\n\r\n" + data)
