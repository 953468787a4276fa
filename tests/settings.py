import atexit
import os
import shutil
import tempfile

# Tests never touch a real installation's folder, or a real model.
os.environ["CDP_DATA_DIR"] = tempfile.mkdtemp(prefix="cdp-tests-")
atexit.register(shutil.rmtree, os.environ["CDP_DATA_DIR"], ignore_errors=True)
for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "CDP_PUBLIC_URL", "CDP_SMTP_URL", "CDP_SECRET_KEY"):
    os.environ.pop(name, None)

from cdp.settings import *  # noqa: E402, F403
from cdp.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because the worker's threads need connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "cdp.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
MIDDLEWARE = ["tests.reading.collapsing_middleware", *MIDDLEWARE]
