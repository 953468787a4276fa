"""A disk that is full or read-only: a small one of the test's own, seen only by the processes on it."""

import subprocess
import uuid
from pathlib import Path

import httpx2
import psycopg
import pytest

from cdp import disk
from tests import processes
from tests.processes import site_url
from tests.services import wait_until

pytestmark = pytest.mark.slow


class SmallDisk:
    def __init__(self, holder, folder):
        self.folder = folder
        self.enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]

    def shell(self, command):
        return subprocess.run([*self.enter, "sh", "-c", f"cd {self.folder}; {command}"], capture_output=True)

    def fill(self):
        self.shell("cat /dev/zero >> filler")

    def free(self):
        self.shell("rm filler")

    def make_read_only(self):
        assert self.shell(f"mount -o remount,ro,bind {self.folder}").returncode == 0


@pytest.fixture
def small_disk(laptop, tmp_path, monkeypatch):
    """Puts the laptop's data on it."""
    folder = tmp_path / "disk"
    folder.mkdir()
    script = f"mount -t tmpfs -o size=16m none {folder} && echo mounted && cat"
    command = ["sh", "-c", f"exec unshare --map-root-user --mount sh -c '{script}'"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("This system cannot make a private disk.")
        small = SmallDisk(holder, folder)

        launcher = tmp_path / "cdp"
        launcher.write_text(f'#!/bin/sh\nexec {" ".join(small.enter)} {processes.CDP} "$@"\n')
        launcher.chmod(0o700)
        monkeypatch.setattr(processes, "CDP", str(launcher))
        laptop.variables["CDP_DATA_DIR"] = folder
        yield small


def says(done, cause):
    return done.returncode != 0 and f"The disk is {cause}" in done.stderr and "Traceback" not in done.stderr


def test_a_first_start_on_a_full_disk_says_so_and_spoils_nothing(laptop, small_disk):
    small_disk.fill()
    assert says(laptop.cdp("serve", "--port", 0), "full")
    assert small_disk.shell("test -e secret-key").returncode

    small_disk.free()
    assert laptop.cdp("check").returncode == 0


def test_an_empty_secret_key_is_replaced_once(laptop):
    key = Path(laptop.folder, "secret-key")
    key.touch()
    assert laptop.cdp("check").returncode == 0
    made = key.read_text()
    assert len(made) > 50
    assert key.stat().st_mode & 0o777 == 0o600

    laptop.cdp("check")
    assert key.read_text() == made


def test_pages_health_and_commands_name_a_full_or_read_only_disk(laptop, small_disk):
    server = laptop.serve()
    with httpx2.Client(base_url=site_url(server)) as site:
        site.get("/sign-in/")

        def sign_in(**headers):
            """A failed attempt is written to the database."""
            attempt = {"username": f"{uuid.uuid4()}@example.org", "password": "a guess"}
            token = {"csrfmiddlewaretoken": site.cookies["cdp_csrf"]}
            return site.post("/sign-in/", data=attempt | token, headers=headers)

        def refusal(**headers):
            # SQLite reuses and frees the room in its log, so the first writes may still fit.
            small_disk.fill()
            page = sign_in(**headers)
            return page.is_error and (page.status_code, "disk is full" in page.text)

        assert wait_until(refusal) == (503, True)
        assert wait_until(lambda: refusal(**{"HX-Request": "true"})) == (409, True)
        small_disk.fill()
        status, report = laptop.health()
        assert (status, report["disk"]) == (503, "full")

        small_disk.free()
        assert laptop.health()[0] == 200
        assert sign_in().status_code == 200

    server.terminate()
    server.wait()
    small_disk.fill()
    assert says(laptop.cdp("serve", "--port", 0), "full")
    assert says(laptop.cdp("backup", small_disk.folder / "backup.zip"), "full")

    small_disk.free()
    small_disk.make_read_only()
    assert says(laptop.cdp("serve", "--port", 0), "read-only")


def test_a_read_only_postgresql_is_recognised(team):
    database = psycopg.connect(team.database, options="-c default_transaction_read_only=on")
    with database, pytest.raises(psycopg.Error) as refusal:
        database.execute("CREATE TABLE anything (id int)")
    assert disk.trouble_behind(refusal.value) == disk.READ_ONLY
