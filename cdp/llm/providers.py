"""The kinds of server that we know, and the models that are due to be withdrawn."""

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
    """What may be sent besides the model and the messages."""
    hosted: bool = False
    """A hosted service has published prices, and refuses excess calls where other servers queue them."""


# Enough for an item's usual 150 responses to go in one wave, with room for second requests.
WIDE = 168

_COMMON = frozenset({"response_format", "temperature", "max_tokens"})
# A small model can loop inside one string until it runs out of tokens. Local servers stop that when the
# schema gives a length; some hosted ones refuse such a schema.
_LOCAL = _COMMON | {"maxLength"}
_AZURE = frozenset({"response_format", "temperature", "max_completion_tokens", "reasoning_effort"})
_OPENAI = _AZURE | {"store", "prompt_cache_key", "prompt_cache_options"}

PROVIDERS = {
    "openai": Provider("OpenAI", "https://api.openai.com/v1", True, WIDE, _OPENAI, hosted=True),
    "azure": Provider("Azure OpenAI", "", True, WIDE, _AZURE, hosted=True),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", False, 2, _LOCAL),
    "vllm": Provider("vLLM", "http://localhost:8000/v1", False, 32, _LOCAL),
    "llamacpp": Provider("llama.cpp", "http://localhost:8080/v1", False, 4, _LOCAL),
    "openrouter": Provider("OpenRouter", "https://openrouter.ai/api/v1", True, WIDE, _COMMON, hosted=True),
    "compatible": Provider("Another OpenAI-compatible server", "", False, WIDE, _LOCAL),
}

_DOMAINS = {
    "api.openai.com": "openai",
    "openai.azure.com": "azure",
    "cognitiveservices.azure.com": "azure",
    "services.ai.azure.com": "azure",
    "openrouter.ai": "openrouter",
}

# From the SDK's notes on its ChatModel type. A snapshot shares its family's date unless it is named here.
_SHUTDOWNS = {
    date(2025, 7, 28): "o1-preview",
    date(2025, 10, 27): "o1-mini",
    date(2026, 2, 17): "chatgpt-4o-latest",
    date(2026, 3, 26): "gpt-4-0125-preview gpt-4-turbo-preview gpt-4-0314",
    date(2026, 7, 23): "gpt-5-chat-latest gpt-5.1-chat-latest gpt-5.1-codex",
    date(2026, 8, 10): "gpt-5.2-chat-latest gpt-5.3-chat-latest",
    date(2026, 9, 28): "gpt-3.5-turbo-1106",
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
        host, port = f".{address.hostname}", address.port
    except ValueError:
        return "compatible"
    for domain, provider in _DOMAINS.items():
        if host.endswith(f".{domain}"):
            return provider
    # The other local servers use ports that anything might be listening on.
    return "ollama" if port == 11434 else "compatible"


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
