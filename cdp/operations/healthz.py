from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from cdp import disk
from cdp.jobs.control import live_workers
from cdp.open_files import has_spare_files
from cdp.outages import unpooled_connection


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Reports on the database, the broker, the workers and the disk.

    Having no workers is not a failure, because they start only once the web server is healthy.
    """
    # The other checks need files, and would blame the database or the disk.
    if not has_spare_files():
        return JsonResponse({"open_files": "exhausted"}, status=503)

    workers = _count_workers()
    report = {"database": "unreachable" if workers is None else "ok", "broker": _broker(), "workers": workers}
    if trouble := _disk_trouble():
        report["disk"] = trouble.name
    return JsonResponse(report, status=503 if trouble or "unreachable" in report.values() else 200)


def _disk_trouble() -> disk.Trouble | None:
    """What is wrong with SQLite's disk. PostgreSQL's is out of sight."""
    return disk.trouble_with(settings.DATA_DIR) if connection.vendor == "sqlite" else None


def _count_workers() -> int | None:
    try:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors:
                unpooled_connection().close()
        return live_workers().count()
    except Error:
        return None


def _broker() -> str:
    if not settings.REDIS_URL:
        return "embedded"
    import redis  # A laptop never loads it.

    try:
        with redis.Redis.from_url(settings.REDIS_URL, socket_connect_timeout=1, socket_timeout=1) as broker:
            broker.ping()
    except redis.RedisError:
        return "unreachable"
    return "ok"
