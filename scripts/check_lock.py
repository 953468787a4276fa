"""Checks that the lock pins a wheel of every dependency, on every supported Python and system."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from scripts.supported import OLDEST_MACOS, PYTHONS, SYSTEMS

UV = Path(sys.executable).with_name("uv")
LOCK = Path("requirements.lock")


def fault(python: str, system: str) -> str:
    """What stops an install there, or "". Each Python is tried at its first release, which allows least."""
    command = [
        *(UV, "pip", "compile", "pyproject.toml", "--extra=dev", f"--constraints={LOCK}"),
        *("--excludes=scripts/cuda-packages.txt", "--only-binary=:all:"),
        *(f"--python-version={python}.0", f"--python-platform={system}"),
        *("--quiet", "--no-annotate", "--no-header"),
    ]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{OLDEST_MACOS}.0"}
    resolved = subprocess.run(command, env=environment, capture_output=True, text=True)
    if resolved.returncode:
        return f"Python {python} on {system}: {resolved.stderr}"

    unpinned = set(resolved.stdout.split()) - set(LOCK.read_text().split())
    return f"Python {python} on {system}: run `make lock` to pin {sorted(unpinned)}" if unpinned else ""


if __name__ == "__main__":
    targets = list(product(PYTHONS, SYSTEMS.values()))
    with ThreadPoolExecutor(4) as pool:
        faults = [found for found in pool.map(lambda target: fault(*target), targets) if found]
    if faults:
        sys.exit("\n".join(faults))
    print(f"The lock resolves on all {len(targets)} pairs of Python and system.")
