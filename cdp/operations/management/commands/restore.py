from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cdp.operations.backup_format import plain_errors
from cdp.operations.restoring import restore


class Command(BaseCommand):
    help = "Restore a file made by `cdp backup`. Stop CDP first."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard what this installation holds")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        with plain_errors(file):
            manifest = restore(file, replace=replace)
        self.stdout.write(f"Restored {manifest.rows:,} rows from {manifest.taken_at}. Start CDP to carry on.")
