"""For commands that work on files: a scratch database, and only the apps that they need."""

from cdp.settings import *  # noqa: F403
from cdp.settings import DATABASES, INSTALLED_APPS

INSTALLED_APPS = [
    *(app for app in INSTALLED_APPS if not app.startswith(("django", "axes", "template_partials"))),
    "django.contrib.auth",
    "django.contrib.contenttypes",
]
DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
THROWAWAY = True
