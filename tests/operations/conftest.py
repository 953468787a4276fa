import os
import shutil
import uuid

import psycopg
import pytest

from tests.operations.installation import Halfway, Installation
from tests.services import Postgres, Redis, postgres_programs


@pytest.fixture(scope="package", autouse=True)
def only_once():
    if os.environ.get("DATABASE_URL"):
        pytest.skip("These tests bring their own databases, so they run with the SQLite suite.")


@pytest.fixture(scope="package")
def services():
    if not (postgres_programs() and shutil.which("redis-server")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL and Redis are not installed.")
    with Postgres() as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture
def provider(provider):
    provider.script = halfway = Halfway()
    yield provider
    halfway.released.set()


@pytest.fixture
def laptop(tmp_path):
    with Installation(tmp_path / "laptop") as installation:
        yield installation


@pytest.fixture
def team(tmp_path, services):
    postgres, redis = services
    name = f"cdp_{uuid.uuid4().hex}"
    with psycopg.connect(postgres.url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    with Installation(
        tmp_path / "team", postgres.url.removesuffix("postgres") + name, redis.url
    ) as installation:
        yield installation
