import subprocess

import pytest

from tests.services import free_port, is_listening, wait_until

pytestmark = pytest.mark.slow

CONNECT = """
from cdp.jobs.celery import app
from cdp.operations.healthz import _broker

print("health:", _broker())
with app.connection_for_write() as broker:
    try:
        broker.ensure_connection(max_retries=0).default_channel.client.ping()
        print("celery: ok")
    except Exception:
        print("celery: unreachable")
"""


@pytest.fixture
def secure_redis(services, tmp_path):
    """Its port and its self-signed certificate, which is for "localhost"."""
    key = tmp_path / "key.pem"
    certificate = tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=cdp -addext subjectAltName=DNS:localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)

    port = free_port()
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --dir {tmp_path}"
    command = ["redis-server", *options.split(), "--tls-cert-file", certificate, "--tls-key-file", key]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield port, certificate
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("host", "is_trusted", "outcome"),
    [("localhost", True, "ok"), ("localhost", False, "unreachable"), ("127.0.0.1", True, "unreachable")],
)
def test_redis_needs_a_trusted_certificate_for_its_own_name(laptop, secure_redis, host, is_trusted, outcome):
    port, certificate = secure_redis
    laptop.variables["REDIS_URL"] = f"rediss://{host}:{port}/0"
    if is_trusted:
        laptop.variables["SSL_CERT_FILE"] = certificate
    assert laptop.python(CONNECT).splitlines() == [f"health: {outcome}", f"celery: {outcome}"]
