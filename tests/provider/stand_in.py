"""A script that is slow, limited, faulty or odd, as real providers are."""

import json
import random
import threading
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from tests.provider.answers import answer_by_tag, tag_in
from tests.provider.habits import FAULTS, HABITS, plain
from tests.provider.limits import VENDORS, Limits
from tests.provider.replies import (
    CHARACTERS_A_TOKEN,
    Reply,
    allowance,
    error,
    gemini_limit,
    openrouter_budget,
    overloaded,
    tokens_in,
)

STALL_RATIO = 20
# What Ollama's model could read, were the server set to let it.
TRAINED_CONTEXT = 131_072
OUTAGES = {"overload": overloaded, "gemini": gemini_limit, "openrouter": openrouter_budget}
COUNTS = (
    "requests", "admitted", "answered", "faults", "rate_limited", "over_quota", "in_outage", "truncated",
    "charged_tokens", "peak_in_flight",
)  # fmt: skip


def _option(default, meaning, choices=None):
    return field(default=default, metadata={"help": meaning, "choices": choices})


@dataclass
class StandIn:
    """Each field is also an option of `python -m tests.provider`. A limit of 0 is no limit."""

    latency: float = _option(0, "the median seconds that a reply takes")
    sigma: float = _option(0.35, "the spread of that time, which is log-normal")
    stalls: float = _option(0, f"the share of replies that take {STALL_RATIO} times as long")
    faults: float = _option(0, "the share of replies that are broken, in one of eight ways")
    seed: int = _option(0, "decides which calls are slow or broken")
    rpm: int = _option(0, "requests a minute, for each model")
    tpm: int = _option(0, "tokens a minute, for each model")
    vendor: str = _option("openai", "whose way of charging and reporting those limits", VENDORS)
    minute: float = _option(60, "the seconds that their minute lasts")
    quota: int = _option(0, "the calls after which the account has no credit")
    outage: float = _option(0, "the seconds for which every call is told to come back later")
    outage_kind: str = _option("overload", "a 503, Gemini's 429 or OpenRouter's 402", tuple(OUTAGES))
    outage_after: int = _option(0, "the calls admitted before it begins")
    context: int = _option(0, "be Ollama, and silently read only this many tokens of a prompt")
    habit: str = _option("", "every model's habit; otherwise a model named for one has it", tuple(HABITS))

    def __post_init__(self):
        self._lock = threading.Lock()
        self._counts = Counter(dict.fromkeys(COUNTS, 0))
        self._tries = Counter()
        self._limits = defaultdict(lambda: Limits(self.vendor, self.rpm, self.tpm, self.minute))
        self._models_used = set()
        self._in_flight = 0
        self._first_request = None
        self._last_reply = None
        self._outage_ends = None
        self.routes = {"/stats": lambda body: Reply(200, self.stats())}
        if self.context:
            self.routes |= {"/api/ps": self._loaded_models, "/api/show": self._model_details}

    def stats(self):
        """The counts so far, and `span_s`: the seconds from the first request to the last reply."""
        with self._lock:
            span = self._last_reply - self._first_request if self._last_reply else 0
            return {**self._counts, "span_s": round(span, 2)}

    def __call__(self, body):
        prompt = json.dumps(body["messages"])
        with self._lock:
            if refusal := self._refuse(body, tokens_in(prompt)):
                return refusal
            headers = self._limits[body["model"]].headers()
            prompt = self._part_read(prompt)
            tag = tag_in(prompt)
            self._tries[tag] += 1
            # The order in which calls arrive plays no part, so every client meets the same luck.
            dice = random.Random(f"{self.seed} {tag} {self._tries[tag]}")

        self._take_time(dice)

        is_faulty = dice.random() < self.faults
        manner = dice.choice(FAULTS) if is_faulty else HABITS.get(self.habit or body["model"], plain)
        answer = answer_by_tag(body, tag)
        reply = manner(body, answer, _usage(prompt, answer))
        with self._lock:
            self._counts["faults" if is_faulty else "answered"] += 1
            self._last_reply = time.monotonic()
        return replace(_signed(reply, body["model"]), headers=headers | reply.headers)

    def _refuse(self, body, prompt_tokens):
        """Returns the reason not to take a call, or else charges for it and returns None."""
        now = time.monotonic()
        self._first_request = self._first_request or now
        self._counts["requests"] += 1

        if self.quota and self._counts["admitted"] >= self.quota:
            self._counts["over_quota"] += 1
            return error(429, "insufficient_quota")

        if self.outage and self._counts["admitted"] >= self.outage_after:
            self._outage_ends = self._outage_ends or now + self.outage
            if now < self._outage_ends:
                self._counts["in_outage"] += 1
                return OUTAGES[self.outage_kind](self._outage_ends - now)

        limits = self._limits[body["model"]]
        tokens = limits.charge_for(prompt_tokens, allowance(body) or 0)
        if refusal := limits.take(tokens, now):
            self._counts["rate_limited"] += 1
            return refusal

        self._counts.update(admitted=1, charged_tokens=tokens)
        self._models_used.add(body["model"])
        return None

    def _part_read(self, prompt):
        if not self.context or tokens_in(prompt) <= self.context:
            return prompt
        self._counts["truncated"] += 1
        return prompt[-self.context * CHARACTERS_A_TOKEN :]

    def _take_time(self, dice):
        seconds = self.latency * dice.lognormvariate(0, self.sigma)
        if dice.random() < self.stalls:
            seconds *= STALL_RATIO

        with self._lock:
            self._in_flight += 1
            self._counts["peak_in_flight"] = max(self._counts["peak_in_flight"], self._in_flight)
        if seconds:
            time.sleep(seconds)
        with self._lock:
            self._in_flight -= 1

    def _loaded_models(self, body):
        """Ollama loads a model at its first call, and only then tells what context it was given."""
        with self._lock:
            names = sorted(self._models_used)
        models = [{"name": name, "model": name, "context_length": self.context} for name in names]
        return Reply(200, {"models": models})

    def _model_details(self, body):
        details = {"general.architecture": "llama", "llama.context_length": TRAINED_CONTEXT}
        return Reply(200, {"model_info": details})


def _usage(prompt, answer):
    read = tokens_in(prompt)
    written = tokens_in(answer)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _signed(reply, model):
    """Adds the fields of a completion that CDP ignores and other clients insist on."""
    if isinstance(reply.body, dict) and "choices" in reply.body:
        return replace(reply, body=reply.body | {"id": "stand-in", "created": 0, "model": model})
    return reply
