import json
import shutil
from zipfile import ZipFile

import pytest

from tests.operations.installation import BEFORE_FAULT, Installation

pytestmark = pytest.mark.slow

SMALL_INSTALLATION = r"""
from django.core.management import call_command
from cdp.accounts.joining import create_workspace
from cdp.accounts.models import User
from datasets.models import Response
from items.models import Figure, Item
from items.shelving import add_tags
from tests.factories import add, make_item

call_command("migrate", verbosity=0)
workspace = create_workspace(name="Maths", admin=User.objects.create_user("owner@example.org", None))
add(make_item(workspace), 'Sealed: ½ × 8,\n"whole" 🎢', "correct")
Response.objects.update(
    sealed=True,
    edited_here=True,
    external_id="007",
    label_credit="Two markers",
    rater_labels={"human_1": "partial"},
    criterion_labels={"": {"1": True}, "human_1": {"2": False}},
    criteria_labelled_under=Item.objects.get().versions.get(),
    groups={"Home language": "Español"},
)
Item.objects.update(external_id="Q1")
add_tags(workspace, [Item.objects.get().pk], ["Pilot"], by=None)
Item.objects.get().comments.create(text="Too vague?")
Figure.objects.create(content=bytes(range(256)))
call_command("migrate", "axes", "0008", verbosity=0)
"""


def contents(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Its database is some migrations behind, like an earlier release's."""
    installation = Installation(tmp_path_factory.mktemp("small"))
    installation.python(SMALL_INSTALLATION)
    installation.backup = installation.folder / "backup.zip"
    assert installation.cdp("backup", installation.backup).returncode == 0
    return installation


def test_a_backup_taken_during_a_run_restores_elsewhere_and_the_run_finishes(
    team, laptop, provider, tmp_path
):
    backup = tmp_path / "backup.zip"
    team.python("from django.core.management import call_command; call_command('migrate')")
    worker = team.start("worker")
    team.run_to_halfway(provider)
    assert team.cdp("backup", backup).returncode == 0
    assert "is running" in team.cdp("restore", backup, "--replace").stderr
    worker.kill()
    provider.script.released.set()

    assert backup.stat().st_mode & 0o777 == 0o600
    assert laptop.cdp("restore", backup).returncode == 0
    assert laptop.count("scoring_result WHERE complete IS NOT NULL") == BEFORE_FAULT
    laptop.serve()
    laptop.wait_for_whole_run(provider)
    assert provider.requests[-1].headers["authorization"] == "Bearer sk-private"


def test_an_earlier_releases_backup_is_migrated_and_keeps_every_value(small, team, tmp_path):
    assert team.cdp("restore", small.backup).returncode == 0
    assert team.count("django_migrations") > small.count("django_migrations")
    assert team.count("datasets_response WHERE sealed") == 1
    team.cdp("backup", tmp_path / "again.zip")
    before, after = contents(small.backup), contents(tmp_path / "again.zip")
    of_the_item = ("items_item", "items_tag", "items_comment", "items_event", "criteria_version")
    for name in ("items_figure", "datasets_response", "accounts_user", *of_the_item):
        rows = [
            list(map(json.loads, files[f"tables/{name}.jsonl"].splitlines())) for files in (before, after)
        ]
        assert rows[0] == rows[1] != []
    columns = "SELECT external_id, rater_labels, criterion_labels, groups FROM datasets_response"
    ticks = {"": {"1": True}, "human_1": {"2": False}}
    assert team.sql(columns) == [("007", {"human_1": "partial"}, ticks, {"Home language": "Español"})]
    assert before["secret-key"] == after["secret-key"]
    # New rows must not be given the restored rows' ids.
    assert team.sql("SELECT nextval(pg_get_serial_sequence('items_item', 'id'))") == [(2,)]


def test_an_installation_in_use_is_replaced_only_when_told_and_only_by_a_sound_file(small, laptop, tmp_path):
    shutil.copy(small.folder / "cdp.sqlite3", laptop.folder)
    refused = laptop.cdp("restore", small.backup)
    assert refused.returncode == 2 and "--replace" in refused.stderr
    key, migrations = (laptop.folder / "secret-key").read_text(), laptop.count("django_migrations")

    with ZipFile(tmp_path / "damaged.zip", "w") as damaged:
        for name, data in contents(small.backup).items():
            damaged.writestr(name, data)
    (tmp_path / "damaged.zip").write_bytes(
        (tmp_path / "damaged.zip").read_bytes().replace(b"Sealed", b"Soiled")
    )
    refused = laptop.cdp("restore", tmp_path / "damaged.zip", "--replace")
    assert refused.returncode == 2 and "damaged" in refused.stderr
    assert (laptop.count("datasets_response"), laptop.count("django_migrations")) == (1, migrations)
    assert (laptop.folder / "secret-key").read_text() == key

    assert laptop.cdp("restore", small.backup, "--replace").returncode == 0
    assert (laptop.folder / "secret-key").read_text() == (small.folder / "secret-key").read_text()


@pytest.mark.parametrize(
    ("command", "file", "message"),
    [
        ("restore", "missing.zip", "No such file"),
        ("restore", "secret-key", "not a backup"),
        ("backup", "secret-key", "already exists"),
        ("backup", "new.zip", "no installation"),
    ],
)
def test_bad_input_exits_2_with_a_plain_message(laptop, command, file, message):
    done = laptop.cdp(command, laptop.folder / file)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
    assert not list(laptop.folder.glob("*.zip*"))


def test_a_restore_is_refused_under_a_web_server_that_has_no_worker(small, team):
    team.serve()
    assert "is running" in team.cdp("restore", small.backup, "--replace").stderr
