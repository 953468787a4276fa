from datetime import date

import pytest

from cdp.llm.providers import DEFAULT_MODEL, api_url, is_nearby, provider_for_url, shutdown_date
from cdp.llm.types import Endpoint


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://school.openai.azure.com", "azure"),
        ("https://openrouter.ai/api/v1", "openrouter"),
        ("http://localhost:11434/v1", "ollama"),
        ("http://localhost:8000/v1", "compatible"),
        ("https://api.openai.com.example/v1", "compatible"),
        ("http://[broken", "compatible"),
    ],
)
def test_the_provider_is_told_from_its_address(url, kind):
    assert provider_for_url(url) == kind


@pytest.mark.parametrize("path", ["", "/", "/openai", "/openai/v1/"])
def test_azure_is_called_at_its_compatible_address(path):
    assert (
        api_url(Endpoint("azure", f"https://school.example{path}", "")) == "https://school.example/openai/v1"
    )


@pytest.mark.parametrize(
    ("model", "day"),
    [
        ("gpt-4o", date(2027, 1, 14)),
        ("openai/gpt-4o-2024-08-06", date(2027, 1, 14)),
        ("gpt-4o-2024-05-13", date(2026, 10, 23)),
        ("gpt-5.4-mini", None),
        (DEFAULT_MODEL, None),
    ],
)
def test_announced_shutdowns_cover_snapshots(model, day):
    assert shutdown_date(model) == day


def test_printing_an_endpoint_hides_its_key():
    assert "secret" not in repr(Endpoint("openai", "", "secret"))


def test_only_this_machine_and_private_names_and_numbers_are_nearby():
    for host in ("localhost", "127.0.0.1", "[::1]", "192.168.1.9", "ollama", "host.docker.internal"):
        assert is_nearby(f"http://{host}:8000/v1")
    for host in ("models.example", "localhost.example", "127.0.0.1.example"):
        assert not is_nearby(f"http://{host}/v1")
