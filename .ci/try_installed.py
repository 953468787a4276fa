"""Run with the Python of an installed copy: signs up, loads the demo and scores it, over HTTP."""

import gettext
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

import cdp


def try_site(link: str) -> None:
    site = httpx2.Client(base_url=link.partition("/welcome/")[0], follow_redirects=True, timeout=60)

    def submit(path: str, **fields: str) -> httpx2.Response:
        return site.post(
            path, data=fields | {"csrfmiddlewaretoken": site.cookies["cdp_csrf"]}
        ).raise_for_status()

    assert "/static/css/base.css" in site.get(link).text
    assert "--accent" in site.get("/static/css/base.css").text
    submit(link, name="Admin", email="admin@example.org", password="only for this check")
    run = submit(submit("/workspaces/1/demo/").url.path, scorer="builtin").url
    deadline = time.monotonic() + 600
    while "From the criteria alone" not in site.get(run).text:
        assert time.monotonic() < deadline, "The demo was not scored"
        time.sleep(1)


assert Path(cdp.__file__).is_relative_to(sys.prefix), "This is not an installed copy"
assert gettext.translation("django", Path(cdp.__file__).parent / "locale", ["es"]).gettext("Send") == "Enviar"
with TemporaryDirectory() as folder:
    command = [str(Path(sys.executable).with_name("cdp")), "serve", "--port", "0"]
    environment = os.environ | {"CDP_DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            try_site(next(line.strip() for line in server.stdout or [] if "/welcome/" in line))
        finally:
            server.terminate()
print("The installed copy serves styled pages and scores the demo.")
