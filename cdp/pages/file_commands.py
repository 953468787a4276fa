"""What the commands that work on files share: a scratch database, input errors and a job run to its end."""

import json
import sys
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from cdp.accounts.models import Workspace
from cdp.jobs.connections import BUILTIN, ModelChoice, sync_environment_connection
from cdp.jobs.driver import drive
from cdp.jobs.models import Job
from cdp.pages.item_files import ItemFileError, create_item, read_item_file
from cdp.stats.metrics import Estimate
from cdp.ui.text import decode
from datasets.sheets.errors import SheetError
from datasets.sheets.layout import guess_layout
from datasets.sheets.responses import SheetResponse, read_responses
from datasets.sheets.table import MAX_UPLOAD_BYTES, read_table
from items.models import Item


class BadInput(CommandError):
    def __init__(self, message: str) -> None:
        super().__init__(message, returncode=2)


class FileCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color"
    }  # fmt: skip

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        parser.add_argument("--json", action="store_true", dest="as_json", help="print only JSON")
        return parser

    def execute(self, *args: Any, **options: Any) -> None:
        if not settings.THROWAWAY:
            raise BadInput("Run this through `cdp`, which gives it a scratch database.")
        try:
            super().execute(*args, **options)
        except BadInput as refusal:
            # Django would print the exception's class before the message.
            self.stderr.write(str(refusal))
            sys.exit(refusal.returncode)
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            sys.exit(141)

    def print_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=1))


def add_model_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--model",
        default=BUILTIN,
        help="builtin (the default), or a model at OPENAI_BASE_URL with OPENAI_API_KEY",
    )


def scratch_workspace() -> Workspace:
    # Creating the tables as they are today is much quicker than replaying migrations.
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    return Workspace.objects.create(name="Scratch")


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def load_item(path: Path) -> Item:
    try:
        described = read_item_file(read_text(path))
    except ItemFileError as error:
        raise BadInput(f"{path}: {error}") from None
    return create_item(scratch_workspace(), described, by=None)


def load_sheet(path: Path, sheet: str = "") -> list[SheetResponse]:
    try:
        table = read_table(read_bytes(path, MAX_UPLOAD_BYTES + 1), sheet)
        return read_responses(table, guess_layout(table))
    except SheetError as error:
        raise BadInput(f"{path}: {error}") from None


def choose_model(name: str) -> ModelChoice:
    if name == BUILTIN:
        return ModelChoice()
    offered = sync_environment_connection(also_offer=name)
    if offered is None:
        raise BadInput(f"To use {name}, set OPENAI_API_KEY, or OPENAI_BASE_URL for another server.")
    if not offered.base_url.startswith(("http://", "https://")):
        raise BadInput("OPENAI_BASE_URL must start with http:// or https://.")
    choice = ModelChoice(offered, name)
    if choice.shutdown_warning:
        print(choice.shutdown_warning, file=sys.stderr)
    return choice


def run_to_end(job: Job) -> None:
    drive(job.pk)
    job.refresh_from_db()
    if job.cause:
        print(f"Stopped: {job.cause}", file=sys.stderr)


def describe_estimate(figure: Estimate) -> str:
    if figure.value is None:
        return f"undefined: {figure.undefined_because}"
    return f"{figure.value:.3f}  ({figure.low:.2f} to {figure.high:.2f})"
