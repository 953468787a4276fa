from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.management.base import CommandError
from django.db import DatabaseError

from cdp.operations.backup_format import BackupError


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except BackupError as error:
        raise CommandError(f"{error} Nothing was changed.", returncode=2) from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}. Nothing was changed.", returncode=2) from None
    except DatabaseError as error:
        raise CommandError(f"The database cannot be used: {error}") from None
