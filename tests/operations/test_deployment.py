import re
from urllib.request import urlopen

from django.core.management import get_commands

from tests.services import free_port

PUBLIC_URL = "https://cdp.example.org"


def test_the_deployment_check_is_clean_behind_tls(laptop):
    done = laptop.cdp("check", "--deploy", "--fail-level", "WARNING", CDP_PUBLIC_URL=PUBLIC_URL)
    assert done.returncode == 0 and "no issues" in done.stdout


def test_the_health_check_answers_plain_http_behind_tls(laptop):
    port = free_port()
    laptop.start("serve", "--port", port, CDP_PUBLIC_URL=PUBLIC_URL)
    with urlopen(f"http://127.0.0.1:{port}/healthz") as response:
        assert response.status == 200 and "Strict-Transport-Security" in response.headers


def test_help_lists_every_command_of_ours(laptop):
    listed = set(re.findall(r"^  (\w+) ", laptop.cdp().stdout, re.MULTILINE))
    assert listed == {name for name, app in get_commands().items() if app.startswith("cdp.")} | {"check"}
