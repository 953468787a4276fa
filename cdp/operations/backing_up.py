"""Taking a backup while the installation carries on working."""

import json
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection, transaction
from django.db.models import BinaryField, Model
from django.utils import timezone

from cdp.disk import private_file
from cdp.jobs.models import Worker
from cdp.operations.backup_format import (
    MANIFEST,
    SECRET_KEY,
    BackupTable,
    Manifest,
    applied_migrations,
    models_after,
    rows_file,
)
from cdp.refusal import Refusal


def back_up(path: Path) -> Manifest:
    """Writes the whole installation to a new zip file."""
    if path.exists():
        raise Refusal(f"{path} already exists. Choose a new name.", "file_exists")
    with (
        private_file(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        _snapshot(),
    ):
        migrations = applied_migrations()
        if not migrations:
            raise Refusal(
                "There is no installation here to back up. Check CDP_DATA_DIR and DATABASE_URL.",
                "no_installation",
            )
        manifest = Manifest(
            format=1,
            release=version("criteria-development-platform"),
            taken_at=timezone.now().isoformat(timespec="seconds"),
            migrations=migrations,
            tables={
                name: _write_table(archive, model)
                for name, model in models_after(migrations).items()
                # These workers will not be running where the backup is restored.
                if name != Worker._meta.db_table
            },
        )
        archive.writestr(MANIFEST, manifest.model_dump_json())
        archive.writestr(SECRET_KEY, settings.SECRET_KEY)
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as it stood at one moment, without holding up anyone who writes."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


def _write_table(archive: ZipFile, model: type[Model]) -> BackupTable:
    fields = model._meta.local_concrete_fields
    columns = [field.attname for field in fields]
    # One figure can be megabytes.
    at_once = 20 if any(isinstance(field, BinaryField) for field in fields) else 1000
    encode = json.JSONEncoder(default=_as_text).encode

    count = 0
    with archive.open(rows_file(model._meta.db_table), "w", force_zip64=True) as file:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(at_once):
            file.write(f"{encode(row)}\n".encode())
            count += 1
    return BackupTable(columns=columns, rows=count)


def _as_text(value: object) -> str:
    """In the form that each field's `to_python` reads back."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
