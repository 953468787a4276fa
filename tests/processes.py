"""The `cdp` command as a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.db import connection

CDP = str(Path(sys.executable).with_name("cdp"))


def environment(**variables):
    return (
        os.environ
        | {"DATABASE_URL": "", "REDIS_URL": ""}
        | {key: str(text) for key, text in variables.items()}
    )


def cdp(*arguments, stdin="", **variables):
    command = [CDP, *map(str, arguments)]
    return subprocess.run(command, env=environment(**variables), input=stdin, capture_output=True, text=True)


@contextmanager
def running(*arguments, log=None, **variables):
    """Yields once the process has said that it is running."""
    command = [CDP, *map(str, arguments)]
    with subprocess.Popen(
        command, env=environment(**variables), stdout=subprocess.PIPE, stderr=log, text=True
    ) as process:
        try:
            process.greeting = process.stdout.readline()
            assert "running" in process.greeting
            yield process
        finally:
            process.terminate()
            process.wait(30)


def site_url(server):
    return re.search(r"http://\S+(?=/)", server.greeting)[0]


def first_admin_link(server):
    return next(line.strip() for line in server.stdout if "/welcome/" in line)


def database_url():
    """The test database, for another process. On SQLite, sharing CDP_DATA_DIR is enough."""
    if connection.vendor == "sqlite":
        return ""
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"]).geturl()
