"""A backup is a zip file: a manifest, the secret key, and each table's rows as lines of JSON.

Tables are read and written through the models as the migrations describe them. Those have plain managers,
which hide no sealed rows, and they fit the database whichever release last migrated it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from django.core.management.base import CommandError
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from pydantic import BaseModel

from cdp.refusal import Refusal

MANIFEST = "manifest.json"
SECRET_KEY = "secret-key"

Migration = tuple[str, str]


class BackupTable(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal[1]
    release: str
    taken_at: str
    migrations: list[Migration]
    tables: dict[str, BackupTable]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


def rows_file(table: str) -> str:
    return f"tables/{table}.jsonl"


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def models_after(migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    """The models as these migrations leave them, by table name."""
    loader = MigrationLoader(None)
    wanted = list(migrations)
    if not all(migration in loader.graph.nodes for migration in wanted):
        raise Refusal(
            "This data comes from a later release of CDP. Upgrade CDP, then try again.", "later_release"
        )
    models = loader.project_state(wanted).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turns a failure to back up or restore into a command's error, with no traceback."""
    try:
        yield
    except Refusal as refusal:
        raise CommandError(f"{refusal} Nothing was changed.", returncode=2) from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}. Nothing was changed.", returncode=2) from None
    except DatabaseError as error:
        raise CommandError(f"The database cannot be used: {error}") from None
