import atexit
import os
import shutil
import tempfile

# Tests never touch a real installation's folder, or a real model.
os.environ["CDP_DATA_DIR"] = tempfile.mkdtemp(prefix="cdp-tests-")
atexit.register(shutil.rmtree, os.environ["CDP_DATA_DIR"], ignore_errors=True)
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "CDP_PUBLIC_URL", "CDP_SMTP_URL", "CDP_SECRET_KEY"):
    os.environ.pop(name, None)

# Each process of a parallel run comes here, and has one core to itself.
PROCESS = os.environ.get("PYTEST_XDIST_WORKER", "")
if PROCESS:
    os.environ["OMP_NUM_THREADS"] = "1"

from cdp.settings import *  # noqa: E402, F403
from cdp.settings import DATABASES, MIDDLEWARE  # noqa: E402

database = DATABASES["default"]
if "postgresql" in database["ENGINE"]:
    # Named here rather than by pytest-django, because the broker's keys are prefixed with this name.
    database["NAME"] = f"test_{database['NAME']}{PROCESS}"
# On SQLite this is a file in the data folder, because the worker's threads need connections of their own.
database["TEST"] = {"NAME": database["NAME"]}

# On a busy computer, loading the text model can take most of the usual time.
# Tests make a turn overdue by ageing it a minute, so this must stay well below that.
TURN_SECONDS = 45
# Otherwise every test's client begins by listing all the static files.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MIDDLEWARE = ["tests.reading.collapsing_middleware", *MIDDLEWARE]
LOCAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
