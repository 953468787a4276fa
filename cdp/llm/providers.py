"""The kinds of server that we know, what they keep, and the models that are due to be withdrawn."""

import re
from dataclasses import dataclass
from datetime import date
from ipaddress import ip_address
from urllib.parse import urlsplit

from cdp.llm.types import Endpoint

DEFAULT_MODEL = "gpt-6-luna"


@dataclass(frozen=True)
class Provider:
    label: str
    base_url: str
    needs_key: bool
    width: int
    """How many calls are sent at once to begin with."""
    parameters: frozenset[str]
    """What may be sent besides the model and the text: parameters, and the features named below."""
    price_list: str = ""
    """Its name in genai-prices."""

    @property
    def hosted(self) -> bool:
        """Whether it is a hosted service: one with published prices, which refuses excess calls."""
        return bool(self.price_list)


# Enough for an item's usual 150 responses to go in one wave, with room for second requests.
WIDE = 168

# "system" is a system message.
_COMMON = frozenset({"system", "response_format", "temperature", "max_tokens"})
# A small model can loop inside one string until it runs out of tokens, unless the schema gives a length.
# Some hosted servers refuse such a schema, and vLLM then forbids quotation marks and backslashes.
_LLAMACPP = _COMMON | {"maxLength"}
# With "thinks_unasked", any model may think unless it is told not to.
_OLLAMA = _LLAMACPP | {"reasoning_effort", "thinks_unasked"}
_OPENROUTER = _COMMON | {"provider"}
_AZURE = _COMMON - {"max_tokens"} | {"max_completion_tokens", "reasoning_effort"}
_OPENAI = _AZURE | {"store", "prompt_cache_key", "prompt_cache_options"}
_GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai"

PROVIDERS = {
    "openai": Provider("OpenAI", "https://api.openai.com/v1", True, WIDE, _OPENAI, "openai"),
    "azure": Provider("Azure OpenAI", "", True, WIDE, _AZURE, "azure"),
    "anthropic": Provider("Anthropic", "https://api.anthropic.com/v1", True, WIDE, _COMMON, "anthropic"),
    "gemini": Provider("Gemini", _GEMINI_URL, True, WIDE, _COMMON, "google"),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", False, 2, _OLLAMA),
    # Its usual port, 8000, is ours too.
    "vllm": Provider("vLLM", "http://localhost:8001/v1", False, 32, _COMMON),
    "llamacpp": Provider("llama.cpp", "http://localhost:8080/v1", False, 4, _LLAMACPP),
    "openrouter": Provider(
        "OpenRouter", "https://openrouter.ai/api/v1", True, WIDE, _OPENROUTER, "openrouter"
    ),
    "compatible": Provider("Another OpenAI-compatible server", "", False, WIDE, _COMMON),
}

_OWN_SERVER = "Students' text goes only to this server, so whoever runs it decides what is kept."

# What each vendor says about children's text, for the admin who connects it.
DATA_RULES = {
    "openai": (
        "OpenAI is asked not to store requests, but still keeps them for 30 days to look for abuse. "
        "Its guidance for under-18s asks for zero data retention, which you arrange with OpenAI, "
        "before any personal data of children under 13 is sent."
    ),
    "azure": (
        "Your agreement with Microsoft decides what is kept. Azure's default filter blocks text about "
        "self-harm: such a response is left unscored, and flagged for a teacher to read."
    ),
    "anthropic": (
        "Anthropic's terms decide what is kept, and what a product for under-18s must do. "
        "It does not mean its OpenAI-compatible address for production use."
    ),
    "gemini": (
        "Gemini's terms forbid its use in a service that is likely to be used by under-18s. "
        "Do not connect it for school students."
    ),
    "openrouter": (
        "OpenRouter passes text on to other hosts. Every call tells it to use only hosts that do not "
        "collect data, so a model with no such host will not answer."
    ),
    "ollama": (
        "Most models run on this server. Those whose names end in “cloud” run on Ollama's own computers, "
        "so students' text leaves yours. They are offered only if you name them."
    ),
    "vllm": _OWN_SERVER,
    "llamacpp": _OWN_SERVER,
    "compatible": "Students' text goes to whoever runs this address. Check their terms on children.",
}

_DOMAINS = {
    "api.openai.com": "openai",
    "openai.azure.com": "azure",
    "cognitiveservices.azure.com": "azure",
    "services.ai.azure.com": "azure",
    "api.anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "gemini",
    "openrouter.ai": "openrouter",
}

# From the SDK's notes on its ChatModel type. A snapshot shares its family's date unless it is named here.
_SHUTDOWNS = {
    date(2026, 10, 23): (
        "gpt-4.1-nano o1 o3-mini o4-mini gpt-4o-2024-05-13 gpt-4-turbo gpt-4-1106-preview gpt-4 gpt-4-0613 "
        "gpt-3.5-turbo gpt-3.5-turbo-0125"
    ),
    date(2026, 12, 11): "gpt-5 gpt-5-mini gpt-5-nano o3",
    date(2027, 1, 14): "gpt-4o gpt-4o-mini gpt-4.1 gpt-4.1-mini",
    date(2027, 4, 1): "gpt-5.1 gpt-5.4-nano",
}
_SHUTDOWN_BY_MODEL = {model: day for day, models in _SHUTDOWNS.items() for model in models.split()}


def provider_for_url(url: str) -> str:
    """The key of PROVIDERS that an address belongs to."""
    try:
        address = urlsplit(url.strip())
        host = f".{address.hostname}"
        port = address.port
    except ValueError:
        return "compatible"
    for domain, provider in _DOMAINS.items():
        if host.endswith(f".{domain}"):
            return provider
    # The other local servers use ports that anything might be listening on.
    return "ollama" if port == 11434 else "compatible"


def provider_behind(chosen: str, url: str) -> str:
    """The provider whose rules apply: a vendor's own address counts for more than the preset chosen."""
    found = provider_for_url(url)
    # Azure has other paths, which are called as they stand. Ollama is told only by its port.
    is_other_azure_path = found == "azure" and not url.endswith("/v1")
    is_only_ollamas_port = found == "ollama" and chosen != "compatible"
    return chosen if found == "compatible" or is_other_azure_path or is_only_ollamas_port else found


def is_cloud_model(model: str) -> bool:
    """Whether Ollama sends this model's text to its own computers. It lists these beside local models."""
    return model.lower().endswith(("-cloud", ":cloud"))


def tokens_charged(provider: str, prompt_tokens: int, allowance: int) -> int:
    """What a call takes from a limit on tokens a minute, however few the model then writes."""
    return max(prompt_tokens, allowance) if provider == "openai" else prompt_tokens + allowance


def is_nearby(url: str) -> bool:
    """Whether an address is on this machine or its private network, judged by how it is written."""
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal", ".lan", ".home.arpa"))


def api_url(endpoint: Endpoint) -> str:
    """The address that calls go to. Azure's portal shows the bare resource, without its compatible path."""
    url = endpoint.base_url.strip().rstrip("/") or PROVIDERS[endpoint.provider].base_url
    if endpoint.provider == "azure" and not url.endswith("/v1"):
        return url.removesuffix("/openai") + "/openai/v1"
    return url


def shutdown_date(model: str) -> date | None:
    """The day on which OpenAI withdraws the model, if it has announced one."""
    name = model.removeprefix("openai/")
    family = re.sub(r"-\d{4}-\d\d-\d\d$", "", name)
    return _SHUTDOWN_BY_MODEL.get(name) or _SHUTDOWN_BY_MODEL.get(family)
