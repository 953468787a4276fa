"""Asks a connection's server what it offers, and whether it can answer in the form that we need."""

import logging
import time
from typing import NamedTuple

from pydantic import BaseModel

from cdp.connections.choices import endpoint_of
from cdp.connections.estimates import call_allowance
from cdp.connections.models import Connection
from cdp.llm.client import Batch
from cdp.llm.providers import DEFAULT_MODEL, is_cloud_model
from cdp.llm.runtime import list_models
from cdp.llm.types import ModelRequest
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)

MOST_MODELS_ADOPTED = 12
PATIENCE_SECONDS = 60


class ConnectionCheck(NamedTuple):
    works: bool
    message: str


class _Reply(BaseModel):
    ready: bool


def discover_models(connection: Connection) -> str:
    """Note announced shutdowns, and offer the server's own models if an admin has named none.

    Returns why the connection offers no model, or "" if it offers one.
    """
    try:
        listed = list_models(endpoint_of(connection))
    except Refusal as error:
        cause = str(error)
    else:
        cause = "The server gave no short list of models."
        connection.shutdowns = {name: day.isoformat() for name, day in listed.items() if day}
        # Azure lists its catalogue, while requests must name a deployment.
        if not connection.model_names and connection.provider != "azure":
            connection.model_names = _worth_offering(list(listed))
        connection.save(update_fields=["shutdowns", "model_names"])
    # Some servers answer chat requests but list nothing.
    if connection.model_names:
        return ""
    logger.warning(
        "The connection %r offers no model. Test it, or name its models, under Models", connection.name
    )
    return cause


def _worth_offering(listed: list[str]) -> list[str]:
    if len(listed) > MOST_MODELS_ADOPTED:
        return [name for name in listed if name.endswith(DEFAULT_MODEL)]
    # Whoever connects a server of their own must choose for themselves to send text beyond it.
    return [name for name in listed if "embed" not in name.lower() and not is_cloud_model(name)]


def probe(connection: Connection) -> list[ConnectionCheck]:
    """Asks each of the connection's models for a reply, and stores whether any gave one."""
    findings = _findings(connection)
    connection.failed_test = not any(finding.works for finding in findings)
    connection.is_unproven &= connection.failed_test
    connection.save(update_fields=["failed_test", "is_unproven"])
    return findings


def _findings(connection: Connection) -> list[ConnectionCheck]:
    if cause := discover_models(connection):
        return [ConnectionCheck(False, f"{cause} If the address and key are right, name the models to use.")]
    try:
        return [_try_model(connection, name) for name in connection.model_names]
    except Refusal as error:
        return [ConnectionCheck(False, str(error))]


def _try_model(connection: Connection, model: str) -> ConnectionCheck:
    batch = Batch(endpoint_of(connection), urgent=True, max_calls=call_allowance(1))
    started = time.monotonic()
    request = ModelRequest(
        model, "This is a connection test.", "Reply that you are ready.", _Reply, is_essential=True
    )
    try:
        outcome = batch.submit(request).result(PATIENCE_SECONDS)
    except TimeoutError:
        batch.halt("Timed out.")
        return ConnectionCheck(False, f"{model}: no answer within {PATIENCE_SECONDS} seconds.")
    if outcome.value is None:
        return ConnectionCheck(False, f"{model}: {batch.stop_cause or outcome.error}")
    return ConnectionCheck(True, f"{model} answered in {time.monotonic() - started:.1f} s.")
