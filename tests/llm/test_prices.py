import pytest
from genai_prices import Usage, calc_price

from cdp.llm.prices import cost
from cdp.llm.providers import DEFAULT_MODEL


def test_a_whole_run_costs_the_sum_of_its_calls():
    usage = Usage(input_tokens=2000, output_tokens=300, cache_read_tokens=1200, cache_write_tokens=100)
    one_call = float(calc_price(usage, DEFAULT_MODEL, provider_id="openai").total_price)
    assert cost("openai", DEFAULT_MODEL, 2_000_000, 300_000, 1_200_000, 100_000) == pytest.approx(
        1000 * one_call
    )


def test_an_unlisted_model_has_no_price():
    assert cost("openai", "our-own-model", 1000, 100) is None


@pytest.mark.parametrize("kind", ["ollama", "vllm", "llamacpp", "compatible"])
def test_a_local_model_never_takes_a_hosted_price(kind):
    assert cost(kind, DEFAULT_MODEL, 1000, 100) is None
