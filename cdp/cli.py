"""The `cdp` command."""

import os
import sys
from tempfile import TemporaryDirectory

from django.core.management import execute_from_command_line

THROWAWAY_COMMANDS = {"chat", "compare", "hints", "score", "similar"}


def main() -> None:
    arguments = ["cdp", *sys.argv[1:]]
    if THROWAWAY_COMMANDS.isdisjoint(arguments[1:2]):
        os.environ["DJANGO_SETTINGS_MODULE"] = "cdp.settings"
        execute_from_command_line(arguments)
        return
    with TemporaryDirectory(prefix="cdp-", ignore_cleanup_errors=True) as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="cdp.throwaway_settings",
            CDP_DATA_DIR=folder,
            DATABASE_URL="",
            REDIS_URL="",
        )
        execute_from_command_line(arguments)
