import re
import subprocess
import sys
from urllib.request import urlopen

import pytest
from django.core.management import get_commands

from tests.processes import environment, site_url
from tests.services import free_port
from tests.visitor import Visitor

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


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "`cdp serve` sets it up"),
        ({"CDP_TURN_SECONDS": "20s"}, "CDP_TURN_SECONDS must be a number"),
        ({"CDP_PUBLIC_URL": "cdp.example.org"}, "CDP_PUBLIC_URL must start with"),
    ],
)
def test_a_mistake_in_setting_up_gets_a_plain_message(laptop, variables, message):
    done = laptop.cdp("reset_link", "owner@example.org", **variables)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(("trusted", "recorded"), [("", "127.0.0.1"), ("1", "192.0.2.7")])
def test_sign_in_is_throttled_by_the_forwarded_address_only_when_told(laptop, trusted, recorded):
    with Visitor(site_url(laptop.serve(CDP_TRUST_FORWARDED_FOR=trusted))) as visitor:
        attempt = {"username": "owner@example.org", "password": "a guess"}
        visitor.submit("/sign-in/", attempt, headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.7"})
    assert laptop.sql("SELECT ip_address FROM axes_accessattempt") == [(recorded,)]


@pytest.mark.parametrize(("url", "sender"), [("", "cdp@localhost"), (PUBLIC_URL, "cdp@cdp.example.org")])
def test_email_comes_from_a_valid_address(url, sender, tmp_path):
    code = "from cdp import settings; print(settings.DEFAULT_FROM_EMAIL)"
    variables = environment(CDP_DATA_DIR=tmp_path, CDP_PUBLIC_URL=url, CDP_EMAIL_FROM="")
    assert subprocess.check_output([sys.executable, "-c", code], env=variables, text=True).strip() == sender
