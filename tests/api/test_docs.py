"""The reference page, and the manual's examples run against a live server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from cdp.accounts.tokens import make_token
from tests.api.routes import served_names

MANUAL = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
# An example, with the reply that the manual shows straight after it, if any.
EXAMPLE = re.compile(r"```(bash|python)\n(.*?)```(?:\s*```json\n(.*?)```)?", re.DOTALL)
END = "-- end of example --"
RUNNERS = {
    "bash": (["bash", "-euo", "pipefail", "-c"], f"echo '{END}'\n"),
    "python": ([sys.executable, "-c"], f"print('{END}')\n"),
}


def has_keys_of(shown, printed):
    if isinstance(shown, dict):
        return all(key in printed and has_keys_of(value, printed[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return not shown or has_keys_of(shown[0], printed[0])
    return True


@pytest.mark.parametrize("language", RUNNERS)
def test_the_manuals_examples_work(language, worker, live_server, owner, ids, tmp_path):
    examples = [(code, shown) for kind, code, shown in EXAMPLE.findall(MANUAL) if kind == language]
    program, mark_end = RUNNERS[language]
    variables = {
        "CDP_URL": f"{live_server.url}/api/v1",
        "CDP_TOKEN": make_token(name="Examples", by=owner),
        "APPROVED_ITEM": str(ids["item_id"]),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    script = "".join(code + mark_end for code, _ in examples)
    ran = subprocess.run(
        [*program, script], env=variables, cwd=tmp_path, capture_output=True, text=True, timeout=300
    )

    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert len(examples) >= 3
    for (code, shown), printed in zip(examples, ran.stdout.split(END)[:-1], strict=True):
        assert not shown or has_keys_of(json.loads(shown), json.loads(printed)), f"{code}{printed}"


def test_the_reference_shows_every_route_to_anyone_and_loads_nothing_from_elsewhere(db, client_of):
    reply = client_of(None).get("/api/v1/", follow=True)
    page = BeautifulSoup(reply.content, "html.parser")

    assert {section["id"] for section in page.select("section[id]")} == served_names()
    assert "responses[].follow_ups[].question" in page.select_one("#import_responses").text
    assert "Up to 200 characters" in page.select_one("#add_item").text
    assert "default-src 'self'" in reply["Content-Security-Policy"]
    assert all(tag.get("src", tag.get("href")).startswith("/static/") for tag in page.select("script, link"))


def test_the_tokens_page_leads_to_the_reference_and_that_to_the_document(client):
    assert reverse("api:reference") in client.get(reverse("api_tokens")).text
    assert "/api/v1/openapi.json" in client.get(reverse("api:reference")).text
    assert client.get("/api/v1/openapi.json").json()["openapi"].startswith("3.1")
