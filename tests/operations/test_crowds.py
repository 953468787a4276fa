"""A real server under a low limit on open files, with a crowd of students or of idle connections."""

import os
import re
import resource
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from cdp import open_files
from cdp.operations.web_server import MOST_CONNECTIONS
from tests.processes import CDP, environment, site_url
from tests.proctor.scripts import models
from tests.visitor import Visitor

HTMX = {"HX-Request": "true"}
# Loading it takes as long as serving a hundred students.
NO_TEXT_MODEL = {"CDP_EMBEDDING_MODEL": "absent/model", "HF_HUB_OFFLINE": 1}
# With one turn, nobody waits for a next question to be drafted and checked.
MAKE_LINK = """
from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User
from cdp.connections.models import Connection
from proctor.links import make_link
from tests.factories import make_item

owner = User.objects.create_user("owner@example.org", None)
Connection.objects.create(name="Loopback", provider="compatible", base_url=url, model_names=["test-model"])
item = make_item(create_workspace(name="Maths", admin=owner))
link = make_link(item, days=1, most_turns=1, most_conversations=300, name="Year 8", by=owner)
print(link.get_absolute_url())
"""


@pytest.fixture(autouse=True)
def files_for_the_crowd():
    open_files.raise_file_limit()


def serve(laptop, limit):
    """Starts the site after `ulimit`, and returns its address."""
    server = subprocess.Popen(
        ["sh", "-c", f'ulimit {limit} && exec "$0" serve --port 0', CDP],
        env=environment(**laptop.variables, **NO_TEXT_MODEL, CDP_TURN_SECONDS=300),
        stdout=subprocess.PIPE,
        stderr=laptop.enter_context(laptop.log.open("a")),
        text=True,
    )
    laptop.enter_context(server)
    laptop.callback(server.terminate)
    server.greeting = server.stdout.readline()
    return site_url(server)


def take_a_turn(site, link, seat):
    # A connection for each request, since this client does not try again as a browser does when an idle
    # one is closed under it.
    with Visitor(site) as student:
        student.headers["Connection"] = "close"
        [ticket] = re.findall(r'name="ticket" value="(.+?)"', student.get(link).raise_for_status().text)
        page = student.submit(link, {"ticket": ticket, "answer": "7"}).url.path

        shown = student.submit(page, {"number": 1, "text": f"I tried {seat}"}, headers=HTMX)
        while shown.status_code == 204 or "is thinking" in shown.text:
            time.sleep(3)
            shown = student.get(f"{page}?waiting", headers=HTMX).raise_for_status()
        return shown.text


# Under the hard limit, 70 are already more than are served at once.
@pytest.mark.parametrize(("limit", "students"), [("-Sn 256", 300), ("-n 256", 70)], ids=["soft", "hard"])
def test_a_crowd_is_all_scored_from_a_limit_of_256_open_files(laptop, provider, limit, students):
    provider.script = models()
    site = serve(laptop, limit)
    link = laptop.python(f"url = {provider.url!r}\n{MAKE_LINK}").strip()

    with ThreadPoolExecutor(students) as crowd:
        pages = list(crowd.map(lambda seat: take_a_turn(site, link, seat), range(students)))

    assert all("Thank" in page for page in pages)
    assert laptop.count("proctor_turn WHERE verdicts IS NOT NULL") == students
    assert "failed" not in laptop.log.read_text()
    assert ("allows only 256 open files" in laptop.log.read_text()) == (limit == "-n 256")


def test_idle_connections_and_huge_bodies_keep_nobody_out(laptop):
    site = serve(laptop, "-Sn 256")
    address = urlsplit(site)
    with ExitStack() as idle, Visitor(site) as visitor:
        for number in range(MOST_CONNECTIONS + 50):
            silent = idle.enter_context(socket.create_connection((address.hostname, address.port)))
            silent.sendall(b"GET / HT" * (number % 2))

        # Waitress alone would free them after two minutes.
        assert "Sign in" in visitor.get("/sign-in/", timeout=90).text

        refusal = visitor.post("/s/any/", data={"answer": "x" * 60 * 2**20})
        assert refusal.status_code == 413 and "xxx" not in refusal.text


@pytest.mark.parametrize(
    ("soft", "hard", "ceiling", "raised"),
    [
        (256, resource.RLIM_INFINITY, 10_240, 8192),
        (256, resource.RLIM_INFINITY, 3000, 2048),
        (256, 700, 10_240, 700),
        (256, 256, 10_240, 256),
        (50_000, 60_000, 60_000, 50_000),
    ],
)
def test_the_limit_is_raised_as_far_as_the_system_allows(monkeypatch, soft, hard, ceiling, raised):
    limits = [soft, hard]

    def set_as_macos_does(kind, wanted):
        if wanted[0] > ceiling:
            raise ValueError("current limit exceeds maximum limit")
        limits[:] = wanted

    monkeypatch.setattr(resource, "getrlimit", lambda kind: limits)
    monkeypatch.setattr(resource, "setrlimit", set_as_macos_does)
    open_files.raise_file_limit()

    assert limits == [raised, hard]


def test_health_says_when_no_more_files_can_be_opened(client):
    assert client.get("/healthz").status_code == 200
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    os.close(lowest_free := os.open(os.devnull, os.O_RDONLY))
    resource.setrlimit(resource.RLIMIT_NOFILE, (lowest_free + 2, limits[1]))
    try:
        health = client.get("/healthz")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)

    assert (health.status_code, health.json()) == (503, {"open_files": "exhausted"})
