"""What release 0.1.0 stored, made from the benchmarks' generated workspace with one response erased."""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from cdp.pages.bundle_import import import_bundle, read_bundle

RELEASE = Path(__file__).with_name("release-0.1.0")
ADD_REAL_CASES = """
from cdp.accounts.models import Workspace
from proctor.lab.real_cases import add_real_cases

print(*(add_real_cases(Workspace.objects.get(), drafts=drafts) for drafts in (True, False)))
"""


@pytest.mark.parametrize("mode", ["laptop", "team"])
def test_its_backup_restores_whole(request, mode):
    installation = request.getfixturevalue(mode)
    assert installation.cdp("restore", RELEASE / "backup.zip").returncode == 0
    with ZipFile(RELEASE / "backup.zip") as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
    # These two gain rows with every new kind of record.
    del tables["django_content_type"], tables["auth_permission"]
    assert {name: installation.count(name) for name in tables} == {
        name: tables[name]["rows"] for name in tables
    }
    # Its six drafts are still known, and the same words as sent replies can now join them.
    assert installation.python(ADD_REAL_CASES).split() == ["0", "6"]


def test_its_bundle_imports_and_an_erased_response_stays_erased(workspace, owner):
    item = import_bundle(workspace, read_bundle((RELEASE / "bundle.json.gz").read_bytes()), by=owner)
    assert (item.versions.count(), item.responses.count(), item.responses.filter(erased=True).count()) == (
        2,
        9,
        1,
    )
    assert [run.confusion.total for run in item.runs.all()] == [9, 9]
