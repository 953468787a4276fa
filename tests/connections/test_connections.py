import pytest
from django.urls import reverse
from django.utils.html import escape

from cdp.connections.choices import ModelChoice, default_model, endpoint_of, sync_environment_connection
from cdp.connections.estimates import Calls
from cdp.connections.models import Connection, ModelRole
from cdp.connections.probe import discover_models
from cdp.llm.providers import DATA_RULES, DEFAULT_MODEL, PROVIDERS, shutdown_date
from cdp.refusal import Refusal
from tests.factories import fill, run_now, scores_by_keyword
from tests.provider import Provider, Reply, error

KEY = "sk-only-for-this-address"


def connect(client, provider):
    fields = {"name": "Ours", "base_url": provider.url, "key": KEY, "is_active": "on"}
    return client.post(reverse("new_connection", args=["compatible"]), fields, follow=True)


def test_connecting_tests_the_server_and_offers_its_models(client, provider):
    assert "test-model answered" in connect(client, provider).text
    assert default_model(ModelRole.SCORER).model == "test-model"
    assert provider.requests[-1].headers["authorization"] == f"Bearer {KEY}"


def test_a_failed_test_gives_the_cause_but_not_the_key(client, provider):
    provider.script = lambda body: error(401, "invalid_api_key", message=f"Bad key {KEY}")
    page = connect(client, provider).text
    assert "notice error" in page and "key" in page and KEY not in page


def test_a_key_is_encrypted_and_never_shown(client, provider):
    connect(client, provider)
    connection = Connection.objects.get()
    assert KEY not in str(Connection.objects.values())
    for name in ("edit_connection", "admin:jobs_connection_change"):
        page = client.get(reverse(name, args=[connection.pk])).text
        assert "Ours" in page and KEY not in page and connection.encrypted_key not in page


def test_a_key_stays_with_its_address(client, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    connect(client, provider)
    url, fields = (
        reverse("edit_connection", args=[Connection.objects.get().pk]),
        {"name": "Ours", "is_active": "on"},
    )
    client.post(url, fields | {"base_url": provider.url})
    assert endpoint_of(Connection.objects.get()).api_key == KEY
    with Provider(scores_by_keyword) as other:
        moved = Connection.objects.get()
        moved.base_url = other.url
        with pytest.raises(Refusal, match="stored under another secret key"):
            endpoint_of(moved)
        client.post(url, fields | {"base_url": other.url})
        assert other.requests and KEY not in str(other.requests)


def test_the_environment_offers_a_current_model_and_its_key_is_not_stored(db, monkeypatch):
    assert sync_environment_connection() is None
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    offered = sync_environment_connection()
    assert default_model(ModelRole.SCORER) == ModelChoice(offered, DEFAULT_MODEL)
    assert shutdown_date(DEFAULT_MODEL) is None
    assert endpoint_of(offered).api_key == KEY and KEY not in str(Connection.objects.values())
    monkeypatch.delenv("OPENAI_API_KEY")
    sync_environment_connection()
    assert default_model(ModelRole.SCORER) == ModelChoice()


def test_a_default_model_holds_until_it_is_withdrawn(client, model):
    chosen = ModelChoice(model.connection, "other-model")
    client.post(reverse("connections"), dict.fromkeys(ModelRole.values, chosen.key))
    assert default_model(ModelRole.SCORER) == chosen
    Connection.objects.update(model_names=["test-model"])
    assert default_model(ModelRole.SCORER) == model


def test_announced_shutdowns_are_shown_before_a_run(client, item, provider):
    listed = [{"id": "gpt-4o"}, {"id": "in-house", "shutdown_date": "2031-05-01"}]
    provider.models = Reply(200, {"object": "list", "data": listed})
    assert "in-house shuts down on 1 May 2031" in connect(client, provider).text
    fill(item, 1)
    assert "down on 14 January 2027" in client.get(reverse("runs", args=[item.pk])).text


def test_a_switched_off_connection_gets_no_calls(item, model, provider):
    fill(item, 1)
    Connection.objects.update(is_active=False)
    assert "switched off" in run_now(item, model).job.cause
    assert not provider.requests


def test_testing_a_key_stored_under_another_secret_asks_for_it_again(client, model):
    Connection.objects.update(encrypted_key="from another installation")
    page = client.post(reverse("test_connection", args=[model.connection.pk]), follow=True).text
    assert "must enter it again" in page


def test_testing_a_failing_server_gives_its_failure(client, provider, monkeypatch):
    monkeypatch.setattr("cdp.llm.retries.LONGEST_BACKOFF_SECONDS", 0.01)
    provider.script = lambda body: error(503)
    assert "status 503" in connect(client, provider).text


def test_a_refused_listing_gives_its_cause(client, provider):
    provider.models = error(401)
    assert "refused the API key" in connect(client, provider).text


def test_an_embedding_model_is_not_offered(client, provider):
    provider.models = Reply(200, {"data": [{"id": "nomic-embed-text"}, {"id": "test-model"}]})
    connect(client, provider)
    assert Connection.objects.get().model_names == ["test-model"]


def test_an_environment_that_offers_no_model_says_so(db, provider, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    provider.models = Reply(200, {"data": []})
    discover_models(sync_environment_connection())
    assert "offers no model" in caplog.text


def test_a_connection_that_failed_its_test_is_never_the_automatic_default(client, provider):
    provider.script = lambda body: error(401, "invalid_api_key")
    assert "Failed its last test" in connect(client, provider).text
    assert default_model(ModelRole.SCORER) == ModelChoice()
    provider.script = scores_by_keyword
    client.post(reverse("test_connection", args=[Connection.objects.get().pk]))
    assert default_model(ModelRole.SCORER).model == "test-model"


def test_switching_off_the_chosen_model_sends_no_text_to_another_provider(client, model, provider):
    chosen = Connection.objects.create(name="Ours", provider="vllm", base_url=provider.url, model_names=["m"])
    client.post(reverse("connections"), dict.fromkeys(ModelRole.values, ModelChoice(chosen, "m").key))
    Connection.objects.filter(pk=chosen.pk).update(is_active=False)
    assert default_model(ModelRole.PROCTOR) == ModelChoice()
    assert "No longer on offer" in client.get(reverse("connections")).text


def test_one_failed_test_does_not_move_the_default_from_a_connection_that_has_worked(client, provider):
    connect(client, provider)
    provider.script = lambda body: error(401, "invalid_api_key")
    client.post(reverse("test_connection", args=[Connection.objects.get().pk]))
    assert default_model(ModelRole.SCORER).model == "test-model"


@pytest.mark.parametrize("kind", PROVIDERS)
def test_the_form_states_the_vendors_rule_on_childrens_data(client, kind):
    assert escape(DATA_RULES[kind]) in client.get(reverse("new_connection", args=[kind])).text


def test_ollamas_cloud_models_are_never_taken_for_local_ones(client, provider):
    provider.models = Reply(
        200, {"data": [{"id": name} for name in ("gpt-oss:120b-cloud", "glm:cloud", "qwen3")]}
    )
    connect(client, provider)
    connection = Connection.objects.get()
    assert connection.model_names == ["qwen3"]
    cloud = ModelChoice(connection, "glm:cloud")
    assert cloud.may_bill_unseen and "cloud)" in str(cloud)
    assert not ModelChoice(connection, "qwen3").may_bill_unseen


@pytest.mark.parametrize(
    ("url", "model", "vendor"),
    [
        ("https://openrouter.ai/api/v1", "openai/gpt-4o", "openrouter"),
        ("https://api.anthropic.com/v1", "claude-sonnet-4-5", "anthropic"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "models/gemini-2.5-flash", "gemini"),
    ],
)
def test_a_vendors_address_gets_its_rules_and_prices_under_any_preset(url, model, vendor):
    connection = Connection(provider="compatible", base_url=url)
    assert endpoint_of(connection).provider == vendor
    assert Calls(ModelChoice(connection, model), 1, 4000, 100).cost > 0


def test_an_azure_deployment_is_not_given_openais_shutdown_date():
    connection = Connection(provider="azure", base_url="https://school.example")
    assert ModelChoice(connection, "gpt-4o").shutdown_warning == ""
