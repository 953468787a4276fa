"""What the commands that work on files share: a scratch database, input errors and a job run to its end."""

import json
import sys
from argparse import ArgumentTypeError
from collections.abc import Mapping
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from cdp.accounts.models import Workspace
from cdp.connections.choices import BUILTIN, LOCAL, ModelChoice, sync_environment_connection
from cdp.connections.models import LocalOffer, OfferState
from cdp.jobs.driver import drive
from cdp.jobs.models import Job
from cdp.local.fetching import fetch, open_fetched
from cdp.local.needs import gigabytes
from cdp.refusal import Refusal
from cdp.stats.metrics import Estimate
from cdp.text.decoding import decode
from datasets.columns.choices import OPTIONAL_ROLES, OptionalColumns
from datasets.importing.headings import ROLES
from datasets.importing.layout import DATE_READINGS, HIDDEN_ROW_CHOICES, Layout, guess_layout, position_of
from datasets.importing.responses import SheetResponse, read_responses
from datasets.importing.several_items import for_one_item
from datasets.sheets.errors import SheetError, quoted
from datasets.sheets.table import MAX_UPLOAD_BYTES, Table, read_table
from scoring.engines.local import local_choices

MAX_REPORT_BYTES = 200 * 2**20
BAD_INPUT = 2
_OPTIONAL_ROLE_NAMES = "id, rater, group, credit, criteria (as in 1;0;1), criterion_1 to criterion_7"


class FileCommand(BaseCommand):
    """A command on a scratch database. A refusal is printed alone, and exits 2."""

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
            raise CommandError(
                "Run this through `cdp`, which gives it a scratch database.", returncode=BAD_INPUT
            )
        if isinstance(sys.stdout, TextIOWrapper):
            # A terminal's encoding may lack a sign that a student typed.
            sys.stdout.reconfigure(errors="backslashreplace")

        try:
            super().execute(*args, **options)
        except Refusal as refusal:
            self.stderr.write(str(refusal))
            sys.exit(BAD_INPUT)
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
        help="builtin (the default), local (a language model on this computer, downloaded on first use), "
        "or a model at OPENAI_BASE_URL with OPENAI_API_KEY",
    )


def add_sheet_options(parser: CommandParser, *, optional: bool = False) -> None:
    """Adds the sheet, and the choices that the import preview offers. `load_sheet` reads them."""
    parser.add_argument(
        "sheet", type=Path, nargs="?" if optional else None, help="a CSV file or workbook of responses"
    )
    if optional:
        # Or an option between the item and the sheet would be taken to mean that there is no sheet.
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
    parser.add_argument("--tab", default="", help="which sheet of a workbook to read")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_role_and_heading,
        metavar="ROLE=HEADING",
        help=f"the heading or letter of the column for one of {', '.join(ROLES)} (nothing if there is none), "
        f"or for any number of {_OPTIONAL_ROLE_NAMES}",
    )
    which_rows = parser.add_mutually_exclusive_group()
    which_rows.add_argument(
        "--item-id", default="", help="read only the rows with this in the item id column"
    )
    which_rows.add_argument("--all-items", action="store_true", help="read every row, whatever its item id")
    parser.add_argument("--encoding", default="", help="a text file's encoding, such as cp1252")
    parser.add_argument(
        "--hidden-rows", choices=HIDDEN_ROW_CHOICES, default="", help="for a workbook's hidden rows"
    )
    parser.add_argument(
        "--dates", choices=DATE_READINGS, default="", help="read dates as fractions in this order, or as text"
    )


def _role_and_heading(option: str) -> tuple[str, str]:
    role, equals, heading = option.partition("=")
    if not equals or role not in (*ROLES, *OPTIONAL_ROLES):
        raise ArgumentTypeError(
            f"write ROLE=HEADING, where ROLE is one of {', '.join(ROLES)}, {_OPTIONAL_ROLE_NAMES}"
        )
    return role, heading


def scratch_workspace() -> Workspace:
    # Creating the tables as they are today is much quicker than replaying migrations.
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
    return Workspace.objects.create(name="Scratch")


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}.", "unreadable") from None


def read_text(path: Path, most: int = MAX_REPORT_BYTES) -> str:
    data = read_bytes(path, most + 1)
    if len(data) > most:
        raise Refusal(f"{path}: The file is larger than {most // 2**20} MB.", "too_large")
    return decode(data)


def load_sheet(options: Mapping[str, Any]) -> list[SheetResponse]:
    """The responses in the sheet that the options of `add_sheet_options` describe."""
    path = options["sheet"]
    parts = [(role, heading) for role, heading in options["column"] if role in ROLES]
    if len(dict(parts)) < len(parts):
        raise Refusal(f"Give --column once for each of {', '.join(ROLES)}.", "bad_option")

    data = read_bytes(path, MAX_UPLOAD_BYTES + 1)
    try:
        table = read_table(data, options["tab"], options["encoding"])
        if table.warning:
            print(f"{path}: {table.warning}", file=sys.stderr)
        layout = guess_layout(table, named=dict(parts))
        layout = layout.settled(dates=options["dates"], hidden_rows=options["hidden_rows"])
        layout = layout.with_optional(_optional_columns(table, layout, options["column"]))
        if not options["all_items"]:
            layout = for_one_item(table, layout, options["item_id"])
        return read_responses(table, layout)
    except SheetError as error:
        remedy = f" Here, use {error.option}." if error.option else ""
        raise Refusal(f"{path}: {error}{remedy}", "bad_sheet") from None


def _optional_columns(table: Table, layout: Layout, named: list[tuple[str, str]]) -> OptionalColumns:
    roles: dict[int, str] = {}
    for role, heading in named:
        position = position_of(table, layout.header_row, heading) if role in OPTIONAL_ROLES else None
        if position in roles:
            raise SheetError(f"You chose the column {quoted(heading)} more than once.")
        if position is not None:
            roles[position] = role
    return OptionalColumns(roles)


def choose_model(name: str) -> ModelChoice:
    """The scorer or model that `--model` names: a local engine, or else a model at OPENAI_BASE_URL."""
    if name == LOCAL.key:
        _prepare_local_model()
        return LOCAL
    for choice in local_choices():
        if choice.key == name:
            return choice

    offered = sync_environment_connection(also_offer=name)
    if offered is None:
        raise Refusal(
            f"To use {name}, set OPENAI_API_KEY, or OPENAI_BASE_URL for another server.", "no_model"
        )
    if not offered.base_url.startswith(("http://", "https://")):
        raise Refusal("OPENAI_BASE_URL must start with http:// or https://.", "bad_address")

    choice = ModelChoice(offered, name)
    if choice.shutdown_warning:
        print(choice.shutdown_warning, file=sys.stderr)
    return choice


def _prepare_local_model() -> None:
    said = set()

    def report(bytes_here: int, bytes_in_all: int) -> None:
        line = f"Downloading {LOCAL.name}: {gigabytes(bytes_here)} of {gigabytes(bytes_in_all)}"
        if line not in said:
            said.add(line)
            print(line, file=sys.stderr)

    fetch(settings.LOCAL_MODEL, report)
    open_fetched(settings.LOCAL_MODEL)
    LocalOffer.objects.create(source=settings.LOCAL_MODEL, state=OfferState.ON)


def run_to_end(job: Job) -> None:
    """Does a job in this process, and says why if it stops short."""
    drive(job.pk)
    job.refresh_from_db()
    if job.cause:
        print(f"Stopped: {job.cause}", file=sys.stderr)


def describe_estimate(figure: Estimate) -> str:
    if figure.value is None:
        return f"undefined: {figure.undefined_because}"
    return f"{figure.value:.3f}  ({figure.low:.2f} to {figure.high:.2f})"
