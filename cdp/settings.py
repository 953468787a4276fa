"""Every setting comes from the environment; docs/operations.md lists the variables."""

import gc
import os
import secrets
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

import dj_database_url
from filelock import FileLock
from platformdirs import user_data_dir

from cdp import disk

# With torch loaded, one full collection stalls every thread noticeably, and by default they come often.
# The middle generation is kept small, since collecting it holds up a page too.
gc.set_threshold(20_000, 4, 250)

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates and static files inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DATA_DIR = Path(os.environ.get("CDP_DATA_DIR") or user_data_dir("cdp")).expanduser().resolve()


def _refuse(why: str) -> NoReturn:
    print(why, file=sys.stderr)
    sys.exit(2)


def _kept_secret() -> str:
    """The key in the data folder, made if there is none. An empty file counts as none."""
    path = DATA_DIR / "secret-key"

    def read() -> str:
        return path.read_text().strip() if path.exists() else ""

    if not read():
        with FileLock(DATA_DIR / "secret-key.lock"):
            # Another process may have made it meanwhile.
            if not read():
                with disk.private_file(path) as file:
                    file.write(secrets.token_urlsafe(50).encode())
    return read()


try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = os.environ.get("CDP_SECRET_KEY") or _kept_secret()
except OSError as error:
    _trouble = disk.trouble_behind(error)
    _refuse(f"CDP cannot keep its data in {DATA_DIR}. {_trouble.advice if _trouble else error}")
DEBUG = False

PUBLIC_URL = os.environ.get("CDP_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    if not PUBLIC_URL.startswith(("http://", "https://")):
        _refuse("CDP_PUBLIC_URL must start with https:// or http://.")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_TLS = PUBLIC_URL.startswith("https://")
# Off by default: a proxy that passes the header on unchecked would let a guesser choose their address.
TRUST_FORWARDED_FOR = os.environ.get("CDP_TRUST_FORWARDED_FOR") == "1"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_TLS
SECURE_HSTS_SECONDS = 31_536_000 if BEHIND_TLS else 0
# These ask to force HTTPS on every subdomain and in browsers' built-in lists: the domain owner's choice.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Cookies ignore ports, so Django's default names would clash with other local applications.
# static/js/app.js reads the second by its name.
SESSION_COOKIE_NAME = "cdp_session"
CSRF_COOKIE_NAME = "cdp_csrf"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "template_partials",
    "cdp.pages",
    "cdp.api",
    "cdp.commands",
    "cdp.operations",
    "cdp.transfer",
    "cdp.classes",
    "proctor.monitoring",
    "proctor",
    "critique",
    "scoring",
    "datasets",
    "criteria",
    "items",
    "cdp.rating",
    "cdp.jobs",
    "cdp.connections",
    "cdp.accounts",
    "cdp.ui",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "cdp.ui.translating.one_language_a_request",
    "cdp.api.middleware.json_errors",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "cdp.accounts.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "cdp.ui.middleware.Utf8Middleware",
    "cdp.ui.middleware.SizeLimitMiddleware",
    "cdp.ui.middleware.RefusalMiddleware",
    "cdp.ui.middleware.FragmentMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

# The pages that take a file or pasted cells. cdp/ui/sizes.py allows the others far less.
UPLOAD_PAGES = {
    "preview_import",
    "confirm_import",
    "preview_bank_import",
    "confirm_bank_import",
    "import_cases",
    "import_item",
    "new_item",
    "edit_item",
    "preview_item",
}
BULK_API_ROUTES = {"score_batch", "import_responses"}
ROOT_URLCONF = "cdp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "cdp.ui.templatetags.ui",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "template_partials.templatetags.partials",
            ],
        },
    }
]
FORM_RENDERER = "cdp.ui.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
LANGUAGE_CODE = "en-gb"
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = "UTC"

DATABASES: dict[str, Any]
if database_url := os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.parse(database_url, conn_health_checks=True)}
    # By this name a restore tells whether another process of ours is connected.
    DATABASES["default"].setdefault("OPTIONS", {})["application_name"] = f"cdp {secrets.token_hex(4)}"
    DATABASES["default"]["OPTIONS"]["pool"] = {
        "min_size": 2,
        "max_size": 24,
        "timeout": 10,
        # Otherwise the pool's pauses between attempts double, and outlast the outage by as long again.
        "reconnect_timeout": 1,
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "cdp.sqlite3",
            # Without IMMEDIATE, a transaction that reads and then writes fails instead of waiting its turn.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ.get("REDIS_URL", "")
EMBEDDING_MODEL = os.environ.get("CDP_EMBEDDING_MODEL") or "sentence-transformers/all-MiniLM-L6-v2"
LOCAL_MODEL = os.environ.get("CDP_LOCAL_MODEL") or "HuggingFaceTB/SmolLM3-3B"
HOLDS_LOCAL_MODEL = os.environ.get("CDP_HOLDS_LOCAL_MODEL") != "0"

# How long a student waits for models before getting a neutral question.
try:
    TURN_SECONDS = float(os.environ.get("CDP_TURN_SECONDS") or 20)
except ValueError:
    _refuse("CDP_TURN_SECONDS must be a number, such as 20.")

# The local model answers a few turns at a time. A turn may queue this long, and then take this long.
LOCAL_TURN_SECONDS = 4 * TURN_SECONDS

TASK_MODULES = [
    "cdp.connections.local_model.holding",
    "cdp.jobs.tasks",
    "proctor.engine.answering",
    "proctor.engine.late_scoring",
]

# What every worker does by itself, every few minutes.
CHORES = [
    "cdp.privacy.retention.erase_overdue",
    "proctor.monitoring.sampling.tend_samples",
    "proctor.monitoring.mailing.send_alerts",
    "cdp.operations.expiry.clear_old_sign_ins",
    "cdp.operations.expiry.clear_done_units",
    "cdp.api.idempotency.clear_old_receipts",
    "scoring.engines.local_model.stored.clear_unused_readings",
]

# The same, every few seconds.
MAIL_CHORES = ["cdp.classes.alerts.email_alerts", "cdp.accounts.inviting.email_invitations"]

# Each kind of job, and what takes such a job and returns its Work.
JOB_KINDS = {
    "advice": "scoring.checks.adviser.AdviceWork",
    "bank_run": "scoring.bank.running.BankRunWork",
    "check": "datasets.similarity.work.CheckWork",
    "experiment": "proctor.lab.experiment_work.ExperimentWork",
    "judging": "critique.lab.validation.JudgingWork",
    "simulation": "proctor.lab.simulation.SimulationWork",
    "generation": "datasets.drafting.work.Drafting",
    "reasons": "scoring.reasons.ResultReasons",
    "turn_reasons": "proctor.reasons.TurnReasons",
    "rescoring": "proctor.engine.rescoring.RescoringWork",
    "rewriting": "scoring.checks.rewriting.RewritingWork",
    "scoring": "scoring.work.work_for",
}

# What is called with each new workspace.
NEW_WORKSPACE_STEPS = ["critique.judge_prompts.add_built_in_prompts"]

# Who may act on a class's conversations. `proctor` asks, and is below the app that knows.
CLASS_WORK_RULE = "cdp.classes.access.require_teacher_of_link"

# Each kind of blind labelling round.
RATING_KINDS = {
    "audit": "proctor.lab.audit.Audit",
    "hints": "critique.lab.labels.HintLabels",
    "live": "proctor.monitoring.labelling.LiveLabels",
    "mistakes": "scoring.checks.mistakes.Mistakes",
    "second_labels": "datasets.second_labels.SecondLabels",
}

# Each takes the token in a student's address, and gives its language if the token is of its kind.
LANGUAGE_FINDERS = ["cdp.classes.homework.language_of_assignment", "proctor.access.language_behind"]

# True for commands that run their own jobs on a scratch database.
THROWAWAY = False

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign_in"
LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60

# A school shares one address, so an address alone must never lock anyone out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_USERNAME_FORM_FIELD = "username"
AXES_USERNAME_CALLABLE = "cdp.accounts.middleware.attempted_email"
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_VERBOSE = False

_smtp = urlsplit(os.environ.get("CDP_SMTP_URL", ""))
EMAIL_HOST = _smtp.hostname or ""
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_USE_TLS = _smtp.scheme == "smtp+tls"
EMAIL_PORT = _smtp.port or {"smtps": 465, "smtp+tls": 587}.get(_smtp.scheme, 25)
EMAIL_HOST_USER = unquote(_smtp.username or "")
EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = os.environ.get("CDP_EMAIL_FROM") or f"cdp@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"

CSRF_FAILURE_VIEW = "cdp.ui.errors.expired_form"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
# Cells pasted from a spreadsheet arrive as a form field, and get the importer's own refusal past 20 MB.
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024 * 1024

_logs_json = (os.environ.get("CDP_LOG_FORMAT") or ("json" if REDIS_URL else "plain")) == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"safe": {"()": "cdp.logs.JsonFormatter" if _logs_json else "cdp.logs.PlainFormatter"}},
    "filters": {"repeats": {"()": "cdp.logs.RepeatFilter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "safe", "filters": ["repeats"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "cdp": {"level": "INFO" if _logs_json else "WARNING"},
        "django": {"level": "ERROR"},
        **{name: {"level": "ERROR"} for name in ("axes", "psycopg", "waitress.queue")},
    },
}
