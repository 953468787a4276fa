import json

import pytest

from cdp.llm.chat.body import build_body
from cdp.llm.providers import DEFAULT_MODEL, PROVIDERS
from cdp.llm.types import ModelRequest
from critique.judging import BareJudgement, Critique, ReasonedJudgement
from datasets.drafting import requests
from proctor.engine import questions
from proctor.lab.students import Speech
from scoring.checks.adviser import Advice
from scoring.engines.llm_scorer import reply_type
from tests.llm.asking import MET, ask, batch_for
from tests.provider import error, user_text

STRICT_KEYWORDS = {
    "$defs",
    "type",
    "title",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
}


def body_sent(provider, kind, model, text="an answer"):
    assert ask(batch_for(provider, kind), text, model).value
    return provider.requests[-1].body


def test_the_fixed_part_and_schema_come_first_and_the_text_last_unchanged(provider):
    text = "x^{{2}} and {# of rides} \\frac"
    body = body_sent(provider, "compatible", "test-model", text)
    fixed, variable = body["messages"]
    output = body["response_format"]["json_schema"]
    assert variable == {"role": "user", "content": text}
    assert fixed["content"].startswith("Judge the answer.")
    assert json.loads(fixed["content"].splitlines()[-1]) == output["schema"]
    assert output["strict"] is True
    assert output["schema"]["additionalProperties"] is False


def test_other_servers_get_only_the_common_parameters(provider):
    body = body_sent(provider, "compatible", "llama3")
    assert body.keys() == {"model", "messages", "response_format", "temperature", "max_tokens"}
    assert body["temperature"] == 0


def test_openai_caches_the_fixed_part_and_stores_nothing(provider):
    first, second = (body_sent(provider, "openai", DEFAULT_MODEL, text) for text in "ab")
    assert first["store"] is False
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    assert first["prompt_cache_options"] == {"mode": "explicit"}
    assert first["messages"][0]["content"][0]["prompt_cache_breakpoint"] == {"mode": "explicit"}


@pytest.mark.parametrize(
    ("model", "effort", "temperature", "limit"),
    [(DEFAULT_MODEL, "none", 0, 322), ("gpt-6.2-astra", "low", None, 1322), ("gpt-4.1", None, 0, 322)],
)
def test_temperature_is_sent_only_where_the_model_allows_it(provider, model, effort, temperature, limit):
    body = body_sent(provider, "openai", model)
    assert (body.get("reasoning_effort"), body.get("temperature")) == (effort, temperature)
    assert body["max_completion_tokens"] == limit
    assert "max_tokens" not in body


def test_a_rejected_parameter_is_dropped_and_remembered(provider):
    def fussy(body):
        if "max_tokens" in body:
            return error(400, message="'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return error(400, message="Unsupported value: 'temperature'") if "temperature" in body else MET

    provider.script = fussy
    body_sent(provider, "compatible", "test-model")
    body = body_sent(provider, "compatible", "test-model")
    assert len(provider.requests) == 4
    assert body.keys() == {"model", "messages", "response_format", "max_completion_tokens"}


def test_a_complaint_that_quotes_one_text_drops_no_parameter(provider):
    text = "the temperature rises"
    provider.script = lambda body: error(400, message=text) if user_text(body) == text else MET
    body_sent(provider, "compatible", "test-model")
    ask(batch_for(provider), text)
    assert body_sent(provider, "compatible", "test-model")["temperature"] == 0


def parts_of(schema):
    yield schema
    for part in [*schema.get("$defs", {}).values(), *schema.get("properties", {}).values()]:
        yield from parts_of(part)
    if "items" in schema:
        yield from parts_of(schema["items"])


@pytest.mark.parametrize(
    "shape",
    [
        reply_type(7),
        Advice,
        BareJudgement,
        ReasonedJudgement,
        Critique,
        questions.DraftQuestion,
        Speech,
        requests.Draft,
    ],
)
@pytest.mark.parametrize("kind", ["openai", "azure", "openrouter"])
def test_every_schema_keeps_to_the_strict_rules_of_hosted_providers(shape, kind):
    body = build_body(ModelRequest("a-model", "", "", shape), PROVIDERS[kind].parameters)
    schema = body["response_format"]["json_schema"]["schema"]
    assert schema["type"] == "object"
    for part in parts_of(schema):
        assert part.keys() == {"$ref"} or part.keys() <= STRICT_KEYWORDS
        if "properties" in part:
            assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


def test_local_servers_are_given_lengths():
    body = build_body(ModelRequest("a-model", "", "", Speech), PROVIDERS["llamacpp"].parameters)
    assert body["response_format"]["json_schema"]["schema"]["properties"]["message"]["maxLength"] == 500
