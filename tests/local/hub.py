"""A Hugging Face hub on loopback, which serves one real model under any name."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from huggingface_hub import constants, hf_api

from cdp.local import opening


class Hub(ThreadingHTTPServer):
    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = Path(opening.source_of(model))
        self.pin = opening.PINS[model]
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.sent = 0
        # How many more bytes it will send, in all and on one connection.
        self.allowance = self.most_at_once = 10**12
        self.status = None
        self.withheld = []
        self.honours_ranges = True
        self.garbles = False
        self.answering = threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def stand_in(self, monkeypatch, cache):
        """Makes this the hub, and this a computer with no models."""
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(hf_api.api, "endpoint", self.url)
        # transformers keeps a client of its own, with the address that it first saw.
        monkeypatch.setattr("transformers.utils.hub._hf_api", hf_api.HfApi(endpoint=self.url))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(opening, "RETRY_SECONDS", 0)
        monkeypatch.setattr(opening, "_opened", {})
        monkeypatch.setattr(opening, "_fetches", {})

    def variables(self, home):
        """The same for another process."""
        return {"HF_ENDPOINT": self.url, "HF_HOME": home, "HF_HUB_CACHE": home / "hub"}


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.requests.append(self.path)
        hub.answering.wait()
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        file = hub.folder / name
        if hub.status or name in hub.withheld:
            self.send_error(hub.status or 403)
            return b""
        if name and not file.is_file():
            self.send_response(404)
            self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return b""

        content = file.read_bytes() if name else json.dumps(self.description()).encode()
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("X-Repo-Commit", self.server.pin.revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        return content[start:]

    def description(self):
        hub = self.server
        sizes = {name: (hub.folder / name).stat().st_size for name in hub.pin.files}
        if "/tree/" in self.path:
            return [{"type": "file", "path": name, "size": 1, "oid": name} for name in sizes]
        files = [{"rfilename": name, "size": size} for name, size in sizes.items()]
        return {"id": "school/own-model", "sha": hub.pin.revision, "siblings": files}

    def do_GET(self):
        hub = self.server
        content = self.do_HEAD()[: min(hub.allowance, hub.most_at_once)]
        hub.allowance -= len(content)
        hub.sent += len(content)
        with suppress(ConnectionError):
            self.wfile.write(content[::-1] if hub.garbles else content)

    def log_message(self, *arguments):
        pass
