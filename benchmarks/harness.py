"""A scratch installation in a process of its own, and Markdown tables."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django
from django.conf import settings
from django.core.management import call_command
from django.test import Client

if TYPE_CHECKING:
    from cdp.accounts.models import User


def in_installation(folder: Path, work: Callable[..., Any], *arguments: Any, database_url: str = "") -> Any:
    """Django reads its settings once, so each installation needs a fresh process."""
    with ProcessPoolExecutor(1, get_context("spawn"), _install, (folder, database_url)) as process:
        return process.submit(work, *arguments).result()


def _install(folder: Path, database_url: str) -> None:
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "CDP_PUBLIC_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(
        DJANGO_SETTINGS_MODULE="cdp.settings", CDP_DATA_DIR=str(folder), DATABASE_URL=database_url
    )
    django.setup()
    # No worker is woken, so that only the work being timed is under way.
    settings.THROWAWAY = True
    call_command("migrate", verbosity=0, skip_checks=True)


def signed_in(user: "User") -> Client:
    client = Client(SERVER_NAME="localhost")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def percentile_95(values: Sequence[float]) -> float:
    return sorted(values)[-(len(values) // 20) - 1]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
