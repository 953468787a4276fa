import pytest

from cdp.llm import retries, sender
from tests.llm.asking import MET
from tests.provider import Provider


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr(retries, "LONGEST_BACKOFF_SECONDS", 0.01)
    monkeypatch.setattr(sender, "WATCH_SECONDS", 0.02)
    with Provider(lambda body: MET) as running:
        yield running
