"""What calls cost, from the price list that ships with genai-prices."""

from functools import lru_cache

from cdp.llm.providers import PROVIDERS

_SAMPLE = 1000


def cost(
    provider: str,
    model: str,
    input_tokens: int,
    output_tokens: int,
    cached_tokens: int = 0,
    cache_write_tokens: int = 0,
) -> float | None:
    """US dollars for one call or for the totals of many; None if the price is unknown.

    Tokens read from the cache or written to it are counted among the input tokens.
    """
    price_list = PROVIDERS[provider].price_list
    # Gemini lists its models under a prefix.
    rates = _rates(price_list, model.removeprefix("models/")) if price_list else None
    if rates is None:
        return None
    fresh_tokens = max(0, input_tokens - cached_tokens - cache_write_tokens)
    counts = (fresh_tokens, output_tokens, cached_tokens, cache_write_tokens)
    return sum(rate * count for rate, count in zip(rates, counts, strict=True))


@lru_cache(maxsize=256)
def _rates(price_list: str, model: str) -> tuple[float, ...] | None:
    """Dollars a token: fresh input, output, cache read, cache write.

    Taken from a small call, because a run's total would be priced as one very long prompt, at a dearer tier.
    """
    from genai_prices import Usage, calc_price  # Slow to import, and most commands never need it.

    samples = (
        Usage(input_tokens=_SAMPLE),
        Usage(output_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_read_tokens=_SAMPLE),
        Usage(input_tokens=_SAMPLE, cache_write_tokens=_SAMPLE),
    )
    try:
        prices = [calc_price(sample, model, provider_id=price_list).total_price for sample in samples]
    except LookupError:
        return None
    # The list holds some models with no prices at all, which must not read as free.
    return tuple(float(price) / _SAMPLE for price in prices) if any(prices) else None
