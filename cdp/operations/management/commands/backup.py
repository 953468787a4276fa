from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from cdp.operations.backing_up import back_up
from cdp.operations.backup_format import plain_errors


class Command(BaseCommand):
    help = "Save the whole installation, with its secret key, to a new zip file. CDP may be running."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        with plain_errors(file):
            manifest = back_up(file)
        self.stdout.write(
            f"Saved {manifest.rows:,} rows to {file}. Keep it private: it holds students' text and keys."
        )
