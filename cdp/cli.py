"""The `cdp` command."""

import os
import sys
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError

from cdp import disk
from cdp.open_files import raise_file_limit

THROWAWAY_COMMANDS = {"chat", "compare", "hints", "score", "similar"}
USAGE = """\
usage: cdp COMMAND [options]

Run the site
  serve       Migrate the database and serve the site
  worker      Run background jobs for a team installation
  backup      Save the whole installation to a file
  restore     Restore a backup
  reset_link  Print a link with which someone can choose a new password
  token       Print a new API token for someone
  check       Check the settings; add --deploy behind a TLS proxy

Work on files, with no installation
  score       Score a sheet of responses against an item's criteria
  compare     Compare two outputs of `cdp score --json`
  similar     List the near-duplicate responses in a sheet
  chat        Talk to ProctorBot as a student
  hints       Judge whether each reply in a sheet is a hint

`cdp COMMAND --help` gives a command's options. `cdp help --commands` also lists Django's."""


def main() -> None:
    arguments = ["cdp", *sys.argv[1:]]
    if arguments[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    raise_file_limit()
    try:
        _run(arguments)
    except (Exception, SystemExit) as error:
        # A command that has said what failed exits from within the error, which still holds the cause.
        if settings.configured and (trouble := disk.trouble_behind(error, settings.DATA_DIR)):
            print(f"{trouble.advice} CDP's data folder is {settings.DATA_DIR}.", file=sys.stderr)
            sys.exit(error.code if isinstance(error, SystemExit) else 1)
        if isinstance(error, OperationalError | ProgrammingError):
            sys.exit(f"The database cannot be used: {error}\nIf it is new, `cdp serve` sets it up.")
        raise


def _run(arguments: list[str]) -> None:
    if THROWAWAY_COMMANDS.isdisjoint(arguments[1:2]):
        os.environ["DJANGO_SETTINGS_MODULE"] = "cdp.settings"
        execute_from_command_line(arguments)
        return

    try:
        scratch = TemporaryDirectory(prefix="cdp-", ignore_cleanup_errors=True)
    except OSError:
        sys.exit("No temporary folder can be made: the disk is full or read-only. Set TMPDIR to another.")
    with scratch as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="cdp.throwaway_settings",
            CDP_DATA_DIR=folder,
            DATABASE_URL="",
            REDIS_URL="",
            CDP_LOG_FORMAT="plain",
        )
        execute_from_command_line(arguments)
