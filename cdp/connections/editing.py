"""What a site admin does on the Models page."""

from copy import copy

from django.db import transaction

from cdp.accounts.access import require_site_admin
from cdp.accounts.models import User
from cdp.connections import keys
from cdp.connections.choices import ModelChoice
from cdp.connections.dependents import addresses_used, dependents_of, in_words
from cdp.connections.models import Connection, DefaultModel
from cdp.connections.probe import ConnectionCheck, probe
from cdp.llm.providers import PROVIDERS
from cdp.refusal import Refusal

CARRY_OVER = "Carry earlier work over to this address"
LET_STOP = "Save even if it stops work"


@transaction.atomic
def set_defaults(choices: dict[str, ModelChoice], *, by: User) -> None:
    """Stores the default model for each role given."""
    require_site_admin(by)
    for role, choice in choices.items():
        DefaultModel.objects.update_or_create(
            role=role, defaults={"connection": choice.connection, "model": choice.model}
        )


def save_connection(
    stored: Connection,
    *,
    name: str,
    base_url: str,
    model_names: list[str],
    is_active: bool,
    key: str = "",
    carry_over: bool = False,
    let_stop: bool = False,
    by: User,
) -> Connection:
    """Adds or changes a connection, and returns it as saved. An empty key keeps the stored one.

    `carry_over` sends work that began at an earlier address to this one.
    Without `let_stop`, a change that would stop any work is refused.
    """
    require_site_admin(by)
    changed = copy(stored)
    changed.name = name
    changed.base_url = base_url
    changed.model_names = model_names
    changed.is_active = is_active
    changed.former_addresses = _former_addresses(stored, base_url, carry_over)
    if not stored.from_environment:
        changed.encrypted_key = _encrypted_key(stored, base_url, key)

    if stored.pk and not let_stop:
        _refuse_to_stop_work(stored, changed, carry_over)
    changed.save()
    return changed


def check_connection(connection: Connection, *, by: User) -> list[ConnectionCheck]:
    """Tries each of the connection's models, and notes whether any answered."""
    require_site_admin(by)
    return probe(connection)


def _encrypted_key(stored: Connection, base_url: str, key: str) -> str:
    """The key to store. One that was entered for another address is never kept."""
    is_kept = not key and base_url == stored.base_url
    encrypted = stored.encrypted_key if is_kept else keys.encrypt(key, base_url)
    if PROVIDERS[stored.provider].needs_key and not encrypted:
        raise Refusal("Enter the key for this address.", "needs_key")
    return encrypted


def _former_addresses(stored: Connection, base_url: str, carry_over: bool) -> list[str]:
    """The addresses whose work goes to this one. Leave to carry work over does not pass to the next."""
    if carry_over:
        known = [*stored.former_addresses, *addresses_used(stored), stored.base_url]
        return list(dict.fromkeys(known))
    return stored.former_addresses if base_url == stored.base_url else []


def _refuse_to_stop_work(stored: Connection, changed: Connection, carry_over: bool) -> None:
    working = [each for each in dependents_of(stored) if each.works_with(stored)]
    stopped = in_words(each for each in working if not each.works_with(changed))
    if not stopped:
        return

    message = f"Nothing was saved, because this would stop {stopped}. "
    if changed.base_url != stored.base_url and not carry_over:
        message += f"To keep that work going, tick “{CARRY_OVER}”. "
    raise Refusal(f"{message}To let it stop, tick “{LET_STOP}”.", "would_stop_work")
