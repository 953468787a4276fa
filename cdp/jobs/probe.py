"""Asks a connection's server what it offers, and whether it can answer in the form that we need."""

import time
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel

from cdp.jobs.connections import endpoint_of
from cdp.jobs.keys import KeyUnreadable
from cdp.jobs.models import Connection
from cdp.llm.providers import DEFAULT_MODEL
from cdp.llm.types import ProviderError, Request

MOST_MODELS_ADOPTED = 12
PATIENCE_SECONDS = 60


class Finding(NamedTuple):
    works: bool
    message: str


class _Reply(BaseModel):
    ready: bool


def discover_models(connection: Connection) -> None:
    """Note announced shutdowns, and offer the server's own models if an admin has named none."""
    from cdp.llm.client import list_models  # The SDK takes half a second to import.

    # Some servers answer chat requests but list nothing.
    with suppress(ProviderError):
        listed = list_models(endpoint_of(connection))
        connection.shutdowns = {name: day.isoformat() for name, day in listed.items() if day}
        # Azure lists its catalogue, while requests must name a deployment.
        if not connection.model_names and connection.provider != "azure":
            few = len(listed) <= MOST_MODELS_ADOPTED
            connection.model_names = [name for name in listed if few or name.endswith(DEFAULT_MODEL)]
        connection.save(update_fields=["shutdowns", "model_names"])


def probe(connection: Connection) -> list[Finding]:
    try:
        discover_models(connection)
    except KeyUnreadable as error:
        return [Finding(False, str(error))]
    findings = [_try_model(connection, name) for name in connection.model_names]
    advice = "The server gave no short list of models. Check the address and key, or name the models to use."
    return findings or [Finding(False, advice)]


def _try_model(connection: Connection, model: str) -> Finding:
    from cdp.llm.client import Batch

    batch, started = Batch(endpoint_of(connection), urgent=True, max_calls=3), time.monotonic()
    request = Request(model, "This is a connection test.", "Reply that you are ready.", _Reply)
    try:
        outcome = batch.submit(request).result(PATIENCE_SECONDS)
    except TimeoutError:
        batch.halt("Timed out.")
        return Finding(False, f"{model}: no answer within {PATIENCE_SECONDS} seconds.")
    if outcome.value is None:
        return Finding(False, f"{model}: {batch.stop_cause or outcome.error}")
    return Finding(True, f"{model} answered in {time.monotonic() - started:.1f} s.")
