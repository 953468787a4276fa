"""One model's limits on requests and tokens, as each vendor counts them and reports them."""

import math

from tests.provider.replies import error, gemini_limit

VENDORS = ("azure", "openai", "gemini")


class Bucket:
    """An allowance that refills steadily, up to what it can hold."""

    def __init__(self, limit, minute, holds):
        self.limit = limit
        self.left = holds
        self._holds = holds
        self._a_second = limit / minute
        self._filled_at = None

    def refill(self, now):
        if self._filled_at is not None:
            self.left = min(self._holds, self.left + (now - self._filled_at) * self._a_second)
        self._filled_at = now

    def seconds_until(self, amount):
        return max(0, amount - self.left) / self._a_second

    def seconds_until_full(self):
        return self.seconds_until(self._holds)


class Window:
    """An allowance that comes back all at once, a minute after the first call that drew on it."""

    def __init__(self, limit, minute):
        self.limit = limit
        self.left = limit
        self._minute = minute
        self._ends = -math.inf
        self._now = 0

    def refill(self, now):
        self._now = now
        if now >= self._ends:
            self.left = self.limit
            self._ends = now + self._minute

    def seconds_until(self, amount):
        return 0 if amount <= self.left else self.seconds_until_full()

    def seconds_until_full(self):
        return self._ends - self._now


class Limits:
    """Azure and OpenAI allow a second's share of requests at once. Gemini counts by the whole minute."""

    def __init__(self, vendor, rpm, tpm, minute):
        self._vendor = vendor
        self._meters = {}
        if rpm:
            at_once = max(1, rpm / 60)
            self._meters["requests"] = (
                Window(rpm, minute) if vendor == "gemini" else Bucket(rpm, minute, at_once)
            )
        if tpm:
            self._meters["tokens"] = Bucket(tpm, minute, tpm) if vendor == "openai" else Window(tpm, minute)

    def charge_for(self, prompt_tokens, allowance):
        """The tokens that a call counts for, whatever it goes on to use."""
        match self._vendor:
            case "azure":
                return prompt_tokens + allowance
            case "openai":
                return max(prompt_tokens, allowance)
        return prompt_tokens

    def take(self, tokens, now):
        """Charges a call and returns None, or charges nothing and returns its refusal."""
        amounts = {"requests": 1, "tokens": tokens}
        for meter in self._meters.values():
            meter.refill(now)

        if "tokens" in self._meters and tokens > self._meters["tokens"].limit:
            message = f"Request too large: {tokens} tokens is over the limit for a whole minute."
            return error(429, "rate_limit_exceeded", message=message, headers=self.headers())
        if wait := max(
            (meter.seconds_until(amounts[unit]) for unit, meter in self._meters.items()), default=0
        ):
            return self._refusal(wait)

        for unit, meter in self._meters.items():
            meter.left -= amounts[unit]
        return None

    def headers(self):
        if self._vendor == "gemini":
            return {}
        headers = {}
        for unit, meter in self._meters.items():
            headers[f"x-ratelimit-limit-{unit}"] = meter.limit
            headers[f"x-ratelimit-remaining-{unit}"] = int(meter.left)
            headers[f"x-ratelimit-reset-{unit}"] = self._duration(meter.seconds_until_full())
        return headers

    def _duration(self, seconds):
        if self._vendor == "azure":
            return math.ceil(seconds)
        return f"{seconds:.3f}s" if seconds >= 1 else f"{math.ceil(seconds * 1000)}ms"

    def _refusal(self, seconds):
        if self._vendor == "gemini":
            return gemini_limit(seconds)
        wait = {"retry-after": math.ceil(seconds), "retry-after-ms": math.ceil(seconds * 1000)}
        return error(429, "rate_limit_exceeded", headers=self.headers() | wait)
