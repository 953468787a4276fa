"""A real installation, driven over HTTP as a browser drives it."""

import argparse
import csv
import json
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from tests.processes import first_admin_link, running, site_url
from tests.services import Postgres, Redis, free_port
from tests.visitor import Visitor

MODES = ("SQLite", "PostgreSQL and Redis")
AZURE_LIMIT = "--latency 1 --tpm 100000 --vendor azure"
CRITERIA = ["Says that rides come in whole numbers.", "Says that one more goes over.", "Checks the result."]


class Creator(Visitor):
    def add_item(self, sheet: str) -> str:
        """Returns its path, once the responses have been checked for duplicates."""
        # With the same title, the site would take this for a second click and return the earlier item.
        title = f"Rides {uuid.uuid4().hex[:8]}"
        fields = {"title": title, "problem": "How many rides at 5 credits fit in 39?", "answer": "7"}
        item = self.submit("/workspaces/1/items/new/", fields).url.path.removesuffix("criteria/")
        self.submit(f"{item}criteria/", {f"criterion_{n}": text for n, text in enumerate(CRITERIA, 1)})
        preview = self.submit(f"{item}responses/import/preview/", {"pasted": sheet}).text
        keys = dict(re.findall(r'name="(file_key|layout_key)" value="(.*?)"', preview))
        self.submit(
            f"{item}responses/import/confirm/", keys | {"pasted": sheet, "explanation": 0, "label": 1}
        )
        self.wait_for_duplicates(item)
        return item

    def wait_for_duplicates(self, item: str) -> None:
        while "/jobs/" in self.get(f"{item}responses/duplicates/").text:
            time.sleep(1)

    def connect(self, url: str, kind: str = "compatible") -> str:
        """Returns the new model's value in a form. The address must be answering, since saving tests it."""
        fields = {"name": url, "base_url": url, "key": "none", "names": "stand-in", "is_active": "on"}
        page = self.submit(f"/models/new/{kind}/", fields).text
        return re.findall(r'value="(\d+:stand-in)"', page)[-1]

    def start_run(self, item: str, model: str) -> tuple[str, str]:
        """The paths of the run and of its progress."""
        page = self.submit(f"{item}runs/", {"scorer": model, "afresh": "on"})
        return page.url.path, progress_of(page.text)

    def sheet(self, path: str) -> list[dict[str, str]]:
        """The rows of a CSV export."""
        return list(csv.DictReader(self.get(path).content.decode("utf-8-sig").splitlines()))

    def wait_for(self, progress: str) -> None:
        while progress and "HX-Trigger" not in self.get(progress).headers:
            time.sleep(0.2)


def progress_of(page: str) -> str:
    """The path that the page polls for its job, or "" if that has ended."""
    return "".join(re.findall(r'hx-get="(/jobs/\d+/)"', page)[:1])


def add_modes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sqlite",
        dest="modes",
        action="store_const",
        const=MODES[:1],
        default=MODES,
        help="leave out the installation that needs PostgreSQL and Redis",
    )


@contextmanager
def installation(mode: str) -> Iterator[Creator]:
    with ExitStack() as stack:
        variables = {
            "CDP_DATA_DIR": stack.enter_context(TemporaryDirectory()),
            "OPENAI_BASE_URL": "",
            "OPENAI_API_KEY": "",
            "CDP_LOG_FORMAT": "plain",
        }
        if mode != "SQLite":
            variables["DATABASE_URL"] = stack.enter_context(Postgres()).url
            variables["REDIS_URL"] = stack.enter_context(Redis()).url
        server = stack.enter_context(running("serve", "--port", 0, **variables))
        for _ in range(0 if mode == "SQLite" else 2):
            stack.enter_context(running("worker", **variables))
        creator = Creator(site_url(server))
        account = {"name": "Benchmark", "email": "benchmark@example.org", "password": "only for a benchmark"}
        creator.submit(first_admin_link(server), account)
        yield creator


class StandInProcess:
    """`python -m tests.provider`, restartable on one port with other options."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/v1"

    @contextmanager
    def serving(self, options: str = "") -> Iterator[None]:
        command = [sys.executable, "-m", "tests.provider", "--port", str(self.port), *options.split()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as process:
            try:
                assert process.stdout and process.stdout.readline()
                yield
            finally:
                process.kill()

    def stats(self) -> dict[str, float]:
        return json.load(urlopen(f"http://127.0.0.1:{self.port}/stats"))


def tagged_sheet(count: int, tag: str = "YNN") -> str:
    """The tags tell the stand-in what to answer, and match the labels."""
    rows = (
        f"I took {number % 89} from {number % 97} and split it into groups of {number} ref-{verdict}{number},"
        + ("correct" if verdict == "Y" else "incorrect")
        for number in range(count)
        for verdict in tag[number % len(tag)]
    )
    return "\n".join(["explanation,label", *rows])
