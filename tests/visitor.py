"""Somebody who uses a running site over HTTP, as a browser does."""

from typing import Any

import httpx2

# Loading the authorities for each visitor would cost a crowd more than its requests do.
_TLS = httpx2.create_ssl_context()


class Visitor(httpx2.Client):
    def __init__(self, url: str) -> None:
        super().__init__(base_url=url, follow_redirects=True, timeout=120, verify=_TLS)

    def submit(self, path: str, fields: dict[str, Any], **options: Any) -> httpx2.Response:
        if "cdp_csrf" not in self.cookies:
            self.get(path)
        response = self.post(path, data=fields | {"csrfmiddlewaretoken": self.cookies["cdp_csrf"]}, **options)
        return response.raise_for_status()
