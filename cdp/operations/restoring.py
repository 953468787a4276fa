"""Restoring a backup in one transaction, so that a failure changes nothing."""

import json
import os
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from cdp.accounts.models import User
from cdp.disk import private_file
from cdp.jobs.control import live_workers
from cdp.jobs.models import Worker
from cdp.operations.backup_format import (
    MANIFEST,
    SECRET_KEY,
    BackupTable,
    Manifest,
    Migration,
    applied_migrations,
    models_after,
    rows_file,
)
from cdp.refusal import Refusal

BYTES_AT_ONCE = 1_000_000
UNREADABLE = (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error)
DOES_NOT_FIT = (DataError, IntegrityError, ValidationError)


def restore(path: Path, *, replace: bool) -> Manifest:
    """Replaces the database and the secret key with the backup's. One that is in use needs `replace`."""
    try:
        with ZipFile(path) as archive:
            manifest = Manifest.model_validate_json(archive.read(MANIFEST))
            secret_key = archive.read(SECRET_KEY)
            _check_destination(secret_key.decode(), replace)
            with private_file(settings.DATA_DIR / "secret-key") as key_file:
                key_file.write(secret_key)
                _rebuild_database(archive, manifest)
    except UNREADABLE:
        raise Refusal(
            f"{path} is damaged, or is not a backup that this release can read.", "damaged"
        ) from None
    except DOES_NOT_FIT as error:
        raise Refusal(
            f"{path} holds rows that this database refuses ({type(error).__name__}).", "does_not_fit"
        ) from None
    return manifest


def _check_destination(secret_key: str, replace: bool) -> None:
    tables = connection.introspection.table_names()
    if _is_served_elsewhere() or (Worker._meta.db_table in tables and live_workers().exists()):
        raise Refusal("CDP is running here. Stop the server and its workers, then try again.", "running")
    if not replace and User._meta.db_table in tables and User.objects.exists():
        raise Refusal("This installation is in use. Add --replace to discard everything in it.", "in_use")
    if os.environ.get("CDP_SECRET_KEY") and secret_key != settings.SECRET_KEY:
        raise Refusal(
            "CDP_SECRET_KEY is not the backup's key, so its model keys could not be read. "
            f"Unset it, or set it to the contents of {SECRET_KEY} in the zip file.",
            "other_secret_key",
        )


def _is_served_elsewhere() -> bool:
    """Whether another CDP process is using this PostgreSQL database.

    A team's web server has no worker to report for it, and would carry on with the old secret key.
    """
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND application_name ~ '^cdp ' AND application_name <> current_setting('application_name')"
        )
        return cursor.fetchone() is not None


def _rebuild_database(archive: ZipFile, manifest: Manifest) -> None:
    """Builds the tables as they were when the backup was taken, fills them, and then migrates them."""
    models = models_after(manifest.migrations)
    # SQLite can alter tables inside a transaction only if its checks were switched off beforehand.
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        _drop_tables()
        _migrate_to(manifest.migrations)
        for name, table in manifest.tables.items():
            _fill_table(archive, models[name], table)
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            # A table cannot be altered while an earlier migration's changes to it wait to be checked.
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        call_command("migrate", verbosity=0, skip_checks=True)


def _drop_tables() -> None:
    ours = {*models_after(applied_migrations()), MigrationRecorder.Migration._meta.db_table}
    with connection.cursor() as cursor:
        for table in ours.intersection(connection.introspection.table_names()):
            name = connection.ops.quote_name(table)
            cursor.execute(connection.SchemaEditorClass.sql_delete_table % {"table": name})


def _migrate_to(migrations: list[Migration]) -> None:
    executor = MigrationExecutor(connection)
    # Only each app's latest: naming an earlier one as well would mean going back to it.
    graph = executor.loader.graph
    wanted = set(migrations)
    executor.migrate([key for key in migrations if wanted.isdisjoint(graph.node_map[key].children)])


def _fill_table(archive: ZipFile, model: type[Model], table: BackupTable) -> None:
    # Plain inserts, because saving a model would stamp its rows with the present time.
    database = transaction.get_connection()
    by_name = {field.attname: field for field in model._meta.local_concrete_fields}
    fields = [by_name[column] for column in table.columns]

    quote = database.ops.quote_name
    columns = ", ".join(quote(field.column) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({marks})"

    with archive.open(rows_file(model._meta.db_table)) as file, database.cursor() as cursor:
        while lines := file.readlines(BYTES_AT_ONCE):
            rows = [
                [
                    field.get_db_prep_save(None if value is None else field.to_python(value), database)
                    for field, value in zip(fields, json.loads(line), strict=True)
                ]
                for line in lines
            ]
            cursor.executemany(insert, rows)
    if model._base_manager.count() != table.rows:
        raise BadZipFile
