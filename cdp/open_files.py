"""The limit on open files, which sockets and SQLite share. macOS starts a program with only 256."""

import os
import resource
from contextlib import ExitStack, suppress

# macOS reports no hard limit, yet refuses anything over a ceiling of its own, so smaller ones are tried too.
WANTED = (8192, 4096, 2048, 1024, 512)
# Enough for a page to open the database and its templates.
SPARE = 8


def raise_file_limit() -> None:
    """Raises this process's soft limit as far as is useful and allowed. Never lowers it."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in WANTED:
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if allowed <= file_limit():
            return
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def file_limit() -> int:
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max(WANTED) if soft == resource.RLIM_INFINITY else soft


def has_spare_files() -> bool:
    """Whether a few more can be opened now, found by opening them."""
    with ExitStack() as opened:
        try:
            for _ in range(SPARE):
                opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        except OSError:
            return False
    return True
