import ast
import os
import platform
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from scripts import supported
from tests.operations.installation import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def pretend(monkeypatch, python="3.11.2", system="Linux", machine="x86_64", glibc="2.36", macos=""):
    monkeypatch.setattr(platform, "python_version_tuple", lambda: python.split("."))
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(platform, "platform", lambda: system)
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc" if glibc else "", glibc))
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos,))


@pytest.mark.parametrize(
    ("computer", "refusal"),
    [
        ({}, "^$"),
        ({"python": "3.14.0", "system": "Darwin", "machine": "arm64", "macos": "14.0"}, "^$"),
        ({"python": "3.10.13"}, "needs Python 3.11 to 3.14, and this is 3.10"),
        ({"python": "3.15.0"}, "needs Python 3.11 to 3.14, and this is 3.15"),
        ({"glibc": "2.17"}, "glibc 2.28"),
        ({"glibc": ""}, "glibc 2.28"),
        ({"system": "Darwin", "macos": "15.1"}, "Apple silicon"),
        ({"system": "Darwin", "machine": "arm64", "macos": "13.6"}, "macOS 14"),
        ({"system": "Windows", "machine": "AMD64"}, "WSL 2"),
    ],
)
def test_only_computers_that_the_lock_covers_are_accepted(monkeypatch, computer, refusal):
    pretend(monkeypatch, **computer)
    assert re.search(refusal, supported.obstacle())


def test_the_readme_names_the_pythons_that_are_checked():
    assert f"Python {supported.PYTHONS[0]} to {supported.PYTHONS[-1]}" in (ROOT / "README.md").read_text()


def test_every_package_that_the_product_imports_is_declared():
    ours = PROJECT["tool"]["importlinter"]["root_packages"]
    imported = set()
    for path in (path for package in ours for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])

    declared = {re.match(r"[\w-]+", line)[0] for line in PROJECT["project"]["dependencies"]}
    providers = packages_distributions()
    undeclared = [
        module
        for module in imported - set(ours) - sys.stdlib_module_names
        if declared.isdisjoint(name.lower().replace("_", "-") for name in providers[module])
    ]
    assert undeclared == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a build of torch with CUDA.")
def test_an_unreachable_torch_index_stops_the_install_rather_than_fetch_cuda(tmp_path):
    pip = tmp_path / "pip"
    pip.write_text('#!/bin/sh\necho "$@" >> "$0.calls"\nexit 1\n')
    pip.chmod(0o700)
    command = [ROOT / "scripts" / "install-torch", pip]
    done = subprocess.run(command, env=os.environ | {"TORCH_INDEX": ""}, capture_output=True, text=True)

    assert done.returncode == 1
    assert "TORCH_INDEX" in done.stderr
    on_disk, online = (tmp_path / "pip.calls").read_text().splitlines()
    assert "--no-index" in on_disk
    assert "/whl/cpu torch==" in online
