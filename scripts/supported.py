"""Exits with the reason if the lock has no packages for this Python or this computer.

Old Pythons must be able to run this file.
"""

import platform
import sys
from importlib.util import find_spec

PYTHONS = ["3.11", "3.12", "3.13", "3.14"]
# By what Python calls the system and the processor, with uv's name for each.
SYSTEMS = {
    ("Linux", "x86_64"): "x86_64-manylinux_2_28",
    ("Linux", "aarch64"): "aarch64-manylinux_2_28",
    ("Darwin", "arm64"): "aarch64-apple-darwin",
}
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS = 14


def obstacle() -> str:
    """Why CDP cannot be installed here, or ""."""
    python = ".".join(platform.python_version_tuple()[:2])
    if python not in PYTHONS:
        return (
            f"CDP needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {python}. "
            f"Install one of those and name it: make run PYTHON=python{PYTHONS[-1]}"
        )
    if (platform.system(), platform.machine()) not in SYSTEMS or not _is_recent_enough():
        return (
            f"CDP cannot be installed on this system ({platform.platform()}). It needs Linux with "
            f"glibc {OLDEST_GLIBC[0]}.{OLDEST_GLIBC[1]} or later on x86-64 or ARM64, or macOS {OLDEST_MACOS} "
            "or later with a Python for Apple silicon. On Windows, use WSL 2. Elsewhere, use Docker."
        )
    if not find_spec("ensurepip"):
        return "This Python cannot make virtual environments. On Debian or Ubuntu: apt install python3-venv"
    return ""


def _is_recent_enough() -> bool:
    if platform.system() == "Darwin":
        return int(platform.mac_ver()[0].split(".")[0]) >= OLDEST_MACOS
    library, version = platform.libc_ver()
    return library == "glibc" and tuple(map(int, version.split(".")[:2])) >= OLDEST_GLIBC


if __name__ == "__main__":
    sys.exit(obstacle() or 0)
