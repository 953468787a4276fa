"""The Celery app. Its broker only wakes workers: a message names a record, and the database says the rest."""

from celery import Celery
from django.conf import settings

BULK_QUEUE = "bulk"
LIVE_QUEUE = "live"

app = Celery(
    "cdp", broker=settings.REDIS_URL or "memory://localhost/", fixups=[], include=settings.TASK_MODULES
)
app.set_default()
app.conf.update(
    broker_connection_max_retries=None,
    broker_transport_options=(
        {
            # Two installations may share one Redis; their job ids must not meet.
            "global_keyprefix": f"cdp:{settings.DATABASES['default']['NAME']}:",
            # Kombu would try for six seconds to connect, whatever `task_publish_retry` says.
            "max_retries": 0,
            "socket_connect_timeout": 2,
            # Kombu would wait for ever on a Redis that has gone silent, holding up a page or the sweep.
            "socket_timeout": 3,
        }
        if settings.REDIS_URL
        else {"polling_interval": 0.02}
    ),
    # Left alone, Kombu accepts any certificate. Options in the URL, such as ssl_ca_certs, replace these.
    broker_use_ssl={"ssl_cert_reqs": "required"} if settings.REDIS_URL.startswith("rediss://") else None,
    task_default_queue=BULK_QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
)
