"""Which models there are to choose from, and how to reach them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.formats import date_format

from cdp.connections import keys
from cdp.connections.models import Connection, DefaultModel, LocalOffer, OfferState
from cdp.llm.prices import cost
from cdp.llm.providers import (
    DEFAULT_MODEL,
    PROVIDERS,
    is_cloud_model,
    is_nearby,
    provider_behind,
    provider_for_url,
    shutdown_date,
)
from cdp.llm.types import Endpoint
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, LANGUAGE_NAMES

BUILTIN = "builtin"
LOCAL_NAME = "local"
Pin = dict[str, Any] | None


@dataclass(frozen=True)
class ModelChoice:
    """A model on a connection; with no connection, an engine on this computer, by default the built-in."""

    connection: Connection | None = None
    model: str = ""

    def __str__(self) -> str:
        if self.is_local_model:
            return f"{self.name} (on this computer)"
        if self.connection is None:
            return self.model or "Built-in (no language model)"
        where = ", in Ollama's cloud" if is_cloud_model(self.model) else ""
        return f"{self.model} ({self.connection}{where})"

    @property
    def name(self) -> str:
        """The model's own name, to show or to store with its results."""
        return PurePath(settings.LOCAL_MODEL).name if self.is_local_model else self.model

    @property
    def is_local_model(self) -> bool:
        return self.connection is None and self.model == LOCAL_NAME

    @property
    def is_language_model(self) -> bool:
        return self.connection is not None or self.is_local_model

    def works_in(self, language: str) -> bool:
        """The built-in scorer knows only English. The local model's readings were learnt and tested in it."""
        return language == ENGLISH or self.connection is not None

    @property
    def provider(self) -> str:
        """The key of PROVIDERS whose prices and rules apply."""
        assert self.connection
        return provider_behind(self.connection.provider, self.connection.base_url)

    @property
    def key(self) -> str:
        return f"{self.connection.pk}:{self.model}" if self.connection else self.model or BUILTIN

    @property
    def pin(self) -> Pin:
        """What to store so that this very model, at this very address, is used later."""
        if self.is_local_model:
            return {"connection": None, "address": settings.LOCAL_MODEL, "model": self.name}
        if self.connection is None:
            return None
        return {"connection": self.connection.pk, "address": self.connection.base_url, "model": self.model}

    def matches(self, pin: Pin) -> bool:
        """Whether this is the pinned model, at the same address or one that its work was carried over to."""
        if self.connection is None or pin is None:
            return self.pin == pin
        is_same_model = (pin["connection"], pin["model"]) == (self.connection.pk, self.model)
        return is_same_model and pin["address"] in self.connection.addresses

    @property
    def may_bill_unseen(self) -> bool:
        """Whether it has no known price, and is not plainly a server of one's own."""
        if self.connection is None:
            return False
        is_passed_on = PROVIDERS[self.provider].hosted or is_cloud_model(self.model)
        is_own = is_nearby(self.connection.base_url) and not is_passed_on
        return not is_own and cost(self.provider, self.model, 0, 0) is None

    @property
    def shutdown_warning(self) -> str:
        # Azure's dates are its own, and a deployment's name need not be its model's.
        if self.connection is None or self.provider == "azure":
            return ""
        announced = self.connection.shutdowns.get(self.model)
        day = date.fromisoformat(announced) if announced else shutdown_date(self.model)
        if day is None:
            return ""
        verb = "shuts" if day > timezone.localdate() else "was shut"
        when = date_format(day, "j F Y")
        return f"{self.model} {verb} down on {when}. Results do not carry over to another model."


# The language model on this computer, whichever `settings.LOCAL_MODEL` names.
LOCAL = ModelChoice(model=LOCAL_NAME)


def why_not_in(language: str, choices: Sequence[ModelChoice]) -> str:
    """Why these cannot work on an item in this language, with the way out; "" if they can."""
    unable = next((choice for choice in choices if not choice.works_in(language)), None)
    if unable is None:
        return ""

    name = "The local model" if unable.is_local_model else unable.model or "The built-in scorer"
    way_out = "A site admin can connect one, and make it the default, under Models."
    if settings.THROWAWAY:
        way_out = "Name one with --model, and set OPENAI_API_KEY or OPENAI_BASE_URL."
    return (
        f"{name} works only in English, and this item is in {LANGUAGE_NAMES[language]}. "
        f"Use a connected model. {way_out}"
    )


def require_language(language: str, choices: Sequence[ModelChoice]) -> None:
    if why := why_not_in(language, choices):
        raise Refusal(why, "english_only")


def available_models() -> list[ModelChoice]:
    connections = Connection.objects.filter(is_active=True)
    connected = [ModelChoice(each, name) for each in connections for name in each.model_names]
    local = [LOCAL] if local_model_is_on() else []
    return [*connected, *local, ModelChoice()]


def has_working_connection() -> bool:
    return Connection.objects.filter(is_active=True, is_unproven=False).exclude(model_names=[]).exists()


def local_model_is_on() -> bool:
    return LocalOffer.current().filter(state=OfferState.ON).exists()


def is_local_pin(pin: Pin) -> bool:
    return pin is not None and pin["connection"] is None


def default_model(role: str, available: list[ModelChoice] | None = None) -> ModelChoice:
    """The site admin's choice, or until there is one, the first model whose connection has ever worked.

    Once a choice is no longer on offer, students' text must not drift to a provider that nobody chose.
    """
    available = available or available_models()
    stored = DefaultModel.objects.select_related("connection").filter(role=role).first()
    if stored is None:
        return next(each for each in available if not (each.connection and each.connection.is_unproven))
    if (choice := ModelChoice(stored.connection, stored.model)) in available:
        return choice
    return next((each for each in available if each.connection == stored.connection), ModelChoice())


def lapsed_defaults(available: list[ModelChoice]) -> list[DefaultModel]:
    chosen = DefaultModel.objects.select_related("connection").order_by("pk")
    return [each for each in chosen if ModelChoice(each.connection, each.model) not in available]


def from_pins(pins: list[Pin], connections: dict[int, Connection] | None = None) -> list[ModelChoice]:
    """The pinned models. Raises Refusal if one can no longer be used.

    For many lists of pins, pass in `connections_in_use` of them all.
    """
    if connections is None:
        connections = connections_in_use(pins)
    for pin in pins:
        if why := why_unreachable(pin, connections):
            raise Refusal(why, "model_gone")
    return [_pinned(pin, connections) for pin in pins]


def _pinned(pin: Pin, connections: dict[int, Connection]) -> ModelChoice:
    if pin is None:
        return ModelChoice()
    return LOCAL if is_local_pin(pin) else ModelChoice(connections[pin["connection"]], pin["model"])


def connections_in_use(pins: list[Pin]) -> dict[int, Connection]:
    return Connection.objects.filter(is_active=True).order_by().in_bulk(connection_ids(pins))


def connection_ids(pins: list[Pin]) -> list[int]:
    return [pin["connection"] for pin in pins if pin and not is_local_pin(pin)]


def is_reachable(pin: Pin, connections: dict[int, Connection]) -> bool:
    return not why_unreachable(pin, connections)


def why_unreachable(pin: Pin, connections: dict[int, Connection]) -> str:
    """Why no text may be sent to a pinned model, with the way on; "" if it may."""
    if pin is None:
        return ""
    if is_local_pin(pin):
        return _why_not_local(pin)
    model = pin["model"]
    connection = connections.get(pin["connection"])
    if connection is None or not connection.is_active:
        return f"The connection to {model} was switched off. {_way_on('switch it on')}"
    if model not in connection.model_names:
        return f"{model} was removed from its connection. {_way_on('offer it again')}"
    if pin["address"] not in connection.addresses:
        return f"The connection to {model} has moved to another address. {_way_on('carry earlier work over')}"
    return ""


def _why_not_local(pin: dict[str, Any]) -> str:
    if pin != LOCAL.pin:
        return (
            f"The local model has changed from {pin['address']} to {settings.LOCAL_MODEL}. "
            "Whoever runs CDP can set CDP_LOCAL_MODEL back, or you can start afresh with another model."
        )
    if not local_model_is_on():
        return f"The local model, {pin['model']}, is not switched on. {_way_on('switch it on')}"
    return ""


def _way_on(remedy: str) -> str:
    return f"A site admin can {remedy} under Models, or you can start afresh with another model."


def endpoint_of(connection: Connection) -> Endpoint:
    if connection.from_environment:
        key = os.environ.get("OPENAI_API_KEY", "") if environment_url() == connection.base_url else ""
    else:
        key = keys.decrypt(connection.encrypted_key, connection.base_url)
    return Endpoint(
        provider_behind(connection.provider, connection.base_url), connection.base_url, key.strip()
    )


def environment_url() -> str:
    """The address that the environment offers, or nothing if it offers none."""
    fallback = PROVIDERS["openai"].base_url if os.environ.get("OPENAI_API_KEY") else ""
    return (os.environ.get("OPENAI_BASE_URL", "").strip() or fallback).rstrip("/")


def sync_environment_connection(also_offer: str = "") -> Connection | None:
    """Brings the environment's connection up to date. A command names its own model in `also_offer`."""
    url = environment_url()
    connection = Connection.objects.filter(from_environment=True).first()
    if not url:
        Connection.objects.filter(from_environment=True).update(is_active=False, base_url="")
        return None

    connection = connection or Connection(name="From the environment", from_environment=True)
    if connection.base_url != url:
        connection.base_url = url
        connection.provider = provider_for_url(url)
        connection.is_active = True
        connection.model_names = [DEFAULT_MODEL] if connection.provider == "openai" else []
        connection.failed_test = False
        connection.former_addresses = []
        connection.save()

    if also_offer and also_offer not in connection.model_names:
        connection.model_names.append(also_offer)
        connection.save(update_fields=["model_names"])
    return connection
