"""Chromium against a real `cdp serve`: on SQLite, or with DATABASE_URL and REDIS_URL, beside two workers."""

import os
import shutil
import sqlite3
import uuid
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.factories import PASSWORD, scores_by_keyword
from tests.processes import first_admin_link, running, site_url
from tests.provider import Provider

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def scratch_database():
    url, name = os.environ.get("DATABASE_URL"), f"test_{uuid.uuid4().hex}"
    if not url:
        yield ""
        return
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield urlsplit(url)._replace(path=name).geturl()
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Site:
    def __init__(self, browser, url, provider):
        self.browser, self.url, self.provider, self.errors, self.contexts = browser, url, provider, [], []

    def visitor(self, **options):
        context = self.browser.new_context(base_url=self.url, **options)
        context.set_default_timeout(90_000)
        self.contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        # Security-policy violations arrive here too. A page's own status is for each test to check.
        page.on(
            "console",
            lambda line: (
                line.type == "error" and line.location["url"] != page.url and self.errors.append(line.text)
            ),
        )
        return page

    def sql(self, statement):
        """For what only the passing of time would otherwise do."""
        url, folder = self.variables["DATABASE_URL"], self.variables["CDP_DATA_DIR"]
        with psycopg.connect(url) if url else sqlite3.connect(folder / "cdp.sqlite3") as database:
            database.execute(statement)

    def sign_up(self, link, name):
        page = self.visitor()
        page.goto(link)
        page.get_by_label("Your name").fill(name)
        page.get_by_label("Email").fill(f"{uuid.uuid4().hex[:8]}@example.org")
        page.get_by_label("Password").fill(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        return page


@pytest.fixture(scope="package")
def installation(browser, tmp_path_factory):
    with scratch_database() as database, Provider(scores_by_keyword) as provider, ExitStack() as processes:
        redis = os.environ.get("REDIS_URL", "") if database else ""
        variables = {
            "CDP_DATA_DIR": tmp_path_factory.mktemp("site"),
            "DATABASE_URL": database,
            "REDIS_URL": redis,
        }
        variables["OPENAI_BASE_URL"] = provider.url
        server = processes.enter_context(running("serve", "--port", 0, **variables))
        for _ in range(2 if redis else 0):
            processes.enter_context(running("worker", **variables))
        site = Site(browser, site_url(server), provider)
        site.variables = variables
        site.admin = site.sign_up(first_admin_link(server), "Owner").context.storage_state()
        yield site


@pytest.fixture
def site(installation):
    installation.provider.script = scores_by_keyword
    installation.errors.clear()
    yield installation
    while installation.contexts:
        installation.contexts.pop().close()
    assert installation.errors == []


@pytest.fixture
def page(site):
    """The site admin, in an empty workspace."""
    page = site.visitor(storage_state=site.admin)
    page.goto("/workspaces/new/")
    page.get_by_label("Name").fill("Maths")
    page.get_by_role("button", name="Create workspace").click()
    expect(page.get_by_role("button", name="Try the demo")).to_be_visible()
    return page
