import logging
from datetime import date

import pytest

from cdp.llm.client import Batch
from cdp.llm.runtime import list_models
from cdp.llm.server import Server
from cdp.llm.types import Endpoint, ProviderError
from tests.llm.asking import KEY, MET, ask, batch_for
from tests.provider import Provider, Reply, content, error, in_turn


@pytest.mark.parametrize(("key", "sent"), [("", "Bearer none"), (KEY, f"Bearer {KEY}")])
def test_nothing_is_taken_from_the_environment(provider, monkeypatch, key, sent):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
    endpoint = Endpoint("compatible", provider.url, key)
    assert ask(Batch(endpoint)).value
    assert list_models(endpoint)
    for received in provider.requests:
        assert "ambient" not in str(received.headers)
        assert received.headers["authorization"] == sent


def test_a_local_model_is_not_called_through_the_systems_proxy(provider, monkeypatch):
    with Provider(lambda body: MET) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.rsplit("/", 2)[0])
        monkeypatch.setenv("no_proxy", "")
        assert ask(batch_for(provider)).value
        assert (len(provider.requests), proxy.requests) == (1, [])


def test_a_key_is_refused_for_an_unencrypted_public_address():
    # Making a Server opens no connection.
    with pytest.raises(ProviderError, match="unencrypted"):
        Server(Endpoint("compatible", "http://models.example/v1", KEY))


def test_a_redirect_is_not_followed(provider):
    with Provider(lambda body: MET) as elsewhere:
        provider.script = in_turn(Reply(307, headers={"location": f"{elsewhere.url}/chat/completions"}))
        assert "redirects" in ask(batch_for(provider)).error
        assert elsewhere.requests == []


@pytest.mark.parametrize("reply", [error(400, message=KEY), error(401, message=KEY), content(KEY)])
def test_a_key_that_the_server_repeats_is_never_shown(provider, caplog, reply):
    caplog.set_level(logging.DEBUG)
    provider.script = in_turn(reply)
    batch = batch_for(provider)
    assert KEY not in f"{ask(batch)} {batch.stop_cause} {caplog.text}"


def test_a_raw_reply_is_fit_to_store(provider):
    provider.script = in_turn(content("non\0sense\ud83d"))
    assert ask(batch_for(provider)).raw == "nonsense"


def test_a_key_or_address_that_cannot_be_sent_stops_the_batch(provider):
    assert "Enter it again" in ask(Batch(Endpoint("compatible", provider.url, "sk-\nkéy"))).error
    assert "not a web address" in ask(Batch(Endpoint("compatible", "", ""))).error
    assert provider.requests == []


def test_models_are_listed_with_their_shutdown_dates(provider):
    provider.models = Reply(
        200, {"data": [{"id": "a", "shutdown_date": "2030-05-01"}, {"id": "gpt-4o"}, {"id": "b"}]}
    )
    listed = list_models(Endpoint("compatible", provider.url, KEY))
    assert listed == {"a": date(2030, 5, 1), "gpt-4o": date(2027, 1, 14), "b": None}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401), "refused the API key"),
        (Reply(200, "<html>"), "no list of models"),
        (Reply(None), "reached"),
    ],
)
def test_a_failed_listing_is_explained(provider, reply, words):
    provider.models = reply
    with pytest.raises(ProviderError, match=words):
        list_models(Endpoint("compatible", provider.url, KEY))
