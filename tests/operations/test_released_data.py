"""What each release stored still opens.

0.1.0: the benchmarks' generated workspace, with one response erased.
0.2.0: two approved items, one on a scripted model and one on the built-in scorer, with conversations, second
labels and every step of the hint lab.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from cdp.transfer.bundle_import import import_bundle, read_bundle
from tests.proctor.scripts import lab_models

FIRST = Path(__file__).with_name("release-0.1.0")
SECOND = Path(__file__).with_name("release-0.2.0")
ADD_REAL_CASES = """
from cdp.accounts.models import Workspace
from proctor.lab.real_cases import add_real_cases

print(*(add_real_cases(Workspace.objects.get(), drafts=drafts, by=None) for drafts in (True, False)))
"""
RETEST = """
from django.test import Client
from django.urls import reverse

from cdp.accounts.models import User
from cdp.connections.choices import available_models
from datasets.responses import remove_response
from items.models import Item
from proctor.models import Conversation, Experiment
from scoring.runs import start_run
from scoring.signoff.standing import standing_of

model, builtin = available_models()
for item, scorer in zip(Item.objects.order_by("pk"), (model, builtin)):
    standing = standing_of(item)
    print(standing.name, standing.confirmation.number, start_run(item, scorer, by=None) == standing.run)

item = Item.objects.earliest("pk")
remove_response(item.responses.labelled().earliest("pk"), by=None)
run = start_run(item, model, by=None)
print(run.reused, run.job.units.count())

client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(is_site_admin=True), "django.contrib.auth.backends.ModelBackend")
urls = [each.get_absolute_url() for each in (*Conversation.objects.all(), Experiment.objects.get())]
urls += [reverse(name, args=[item.workspace_id]) for name in ("lab_cases", "lab_labels", "lab_judge")]
urls += [reverse("report", args=[item.approvals.get().pk])]
print({client.get(url).status_code for url in urls})
stability = " ".join(client.get(reverse("stability", args=[item.pk])).text.split())
report = " ".join(client.get(urls[-1]).text.split())
print("With a plea: 0 of 87 flipped" in stability and "<dt>With a plea</dt>" in report)
"""
RESUME_SIMULATION = """
from cdp.connections.models import Connection
from cdp.jobs.control import resume
from cdp.jobs.models import Job
from critique.models import Case
from tests.factories import do_jobs

# The stored address is of a server that is long gone, so its work is carried over to the test's own.
for connection in Connection.objects.all():
    connection.former_addresses = connection.addresses
    connection.base_url = url
    connection.encrypted_key = ""
    connection.save()

job = Job.objects.get(kind="simulation", state="paused")
before = Case.objects.count()
resume(job, by=None)
do_jobs("simulation")
job.refresh_from_db()
print(job.state, job.units.exclude(state="done").count(), Case.objects.count() > before)
"""


def restore_whole(installation, release):
    assert installation.cdp("restore", release / "backup.zip").returncode == 0
    with ZipFile(release / "backup.zip") as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
    # These two gain rows with every new kind of record.
    del tables["django_content_type"], tables["auth_permission"]
    stored = {name: table["rows"] for name, table in tables.items()}
    assert {name: installation.count(name) for name in tables} == stored


@pytest.mark.slow
@pytest.mark.xdist_group("installations")
@pytest.mark.parametrize("mode", ["laptop", "team"])
def test_the_second_releases_verdicts_are_reused_and_its_confirmations_count(request, mode):
    installation = request.getfixturevalue(mode)
    restore_whole(installation, SECOND)
    assert installation.python(RETEST).splitlines() == ["Approved 1 True"] * 2 + ["86 0", "{200}", "True"]
    assert installation.python(ADD_REAL_CASES).split() == ["0", "0"]


def test_the_second_releases_paused_simulation_resumes(laptop, provider):
    provider.script = lab_models()
    restore_whole(laptop, SECOND)
    assert laptop.python(f"url = {provider.url!r}\n{RESUME_SIMULATION}").split() == ["done", "0", "True"]


def test_the_second_releases_bundle_imports_with_its_run(workspace, owner):
    item = import_bundle(workspace, read_bundle((SECOND / "bundle.json.gz").read_bytes()), by=owner)
    assert (item.responses.count(), item.runs.get().confusion) == (89, (28, 0, 0, 59))


@pytest.mark.slow
@pytest.mark.xdist_group("installations")
@pytest.mark.parametrize("mode", ["laptop", "team"])
def test_the_first_releases_backup_restores_whole(request, mode):
    installation = request.getfixturevalue(mode)
    restore_whole(installation, FIRST)
    # Its six drafts are still known, and the same words as sent replies can now join them.
    assert installation.python(ADD_REAL_CASES).split() == ["0", "6"]


def test_the_first_releases_bundle_imports_and_an_erased_response_stays_erased(workspace, owner):
    item = import_bundle(workspace, read_bundle((FIRST / "bundle.json.gz").read_bytes()), by=owner)
    assert (item.versions.count(), item.responses.count(), item.responses.filter(erased=True).count()) == (
        2,
        9,
        1,
    )
    assert [run.confusion.total for run in item.runs.all()] == [9, 9]
