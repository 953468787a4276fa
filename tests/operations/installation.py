"""An installation of its own, with real processes, and a provider that can hold a run half-way."""

import json
import sqlite3
import threading
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import psycopg

from tests.factories import scores_by_keyword
from tests.processes import cdp, running, site_url
from tests.provider import user_text
from tests.services import wait_until

RESPONSES, BEFORE_FAULT = 150, 80
ROOT = Path(__file__).parents[2]
START_RUN = f"""
from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User
from cdp.connections import keys
from cdp.connections.choices import ModelChoice
from cdp.jobs.models import Job
from cdp.connections.models import Connection
from django.db import transaction
from scoring.runs import start_run
from tests.factories import fill, make_item

workspace = create_workspace(name="Maths", admin=User.objects.create_user("owner@example.org", None))
connection = Connection.objects.create(
    name="Loopback", provider="compatible", base_url=url, encrypted_key=keys.encrypt("sk-private", url),
    model_names=["test-model"],
)
item = make_item(workspace)
with transaction.atomic():
    fill(item, {RESPONSES // 3})
    # Checking the new responses would load torch.
    Job.objects.all().delete()
start_run(item, ModelChoice(connection, "test-model"), by=None)
"""


class Halfway:
    """A script that answers the first calls, and holds the rest until `released` is set."""

    def __init__(self):
        self.free, self.released = threading.Semaphore(BEFORE_FAULT), threading.Event()
        self.answered_early = []

    def __call__(self, body):
        if self.free.acquire(blocking=False):
            self.answered_early.append(user_text(body))
        else:
            self.released.wait()
        return scores_by_keyword(body)


class Installation(ExitStack):
    def __init__(self, folder, database="", redis=""):
        super().__init__()
        folder.mkdir(exist_ok=True)
        self.folder, self.database, self.log = folder, database, folder / "log"
        self.variables = {"CDP_DATA_DIR": folder, "DATABASE_URL": database, "REDIS_URL": redis}

    def cdp(self, *arguments, **variables):
        return cdp(*arguments, **self.variables | variables)

    def python(self, code):
        done = self.cdp("shell", "--no-imports", "--command", code, PYTHONPATH=ROOT)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *arguments, **variables):
        log = self.enter_context(self.log.open("a"))
        return self.enter_context(running(*arguments, log=log, **self.variables | variables))

    def serve(self, **variables):
        self.server = self.start("serve", "--port", 0, **variables)
        return self.server

    def health(self):
        try:
            response = urlopen(f"{site_url(self.server)}/healthz")
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)

    def sql(self, query):
        url, file = self.database, self.folder / "cdp.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file)) as database:
            return database.execute(query).fetchall()

    def count(self, rows):
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]

    def run_to_halfway(self, provider):
        """Returns once the early answers are stored, and every leased unit has a call in flight."""
        self.python(f"url = {provider.url!r}\n{START_RUN}")
        wait_until(
            lambda: (
                self.count("jobs_unit WHERE state = 'done'") == BEFORE_FAULT
                and len({user_text(request.body) for request in provider.requests}) == RESPONSES
            )
        )

    def wait_for_whole_run(self, provider):
        wait_until(lambda: self.count("jobs_job WHERE state IN ('queued', 'running')") == 0)
        assert self.sql("SELECT state FROM jobs_job") == [("done",)]
        results = self.sql("SELECT response_id, label, complete FROM scoring_result")
        assert len(results) == len({response for response, _, _ in results}) == RESPONSES
        assert all(complete == (label == "correct") for _, label, complete in results)
        asked = Counter(user_text(request.body) for request in provider.requests)
        assert {asked[text] for text in provider.script.answered_early} == {1}

    def counted_calls(self):
        [(on_job, this_month)] = self.sql("SELECT job.calls, spend.calls FROM jobs_job job, jobs_spend spend")
        assert on_job == this_month
        return on_job
