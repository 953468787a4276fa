"""The work that is pinned to a connection, so that a site admin can be told what a change would stop."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from django.template.defaultfilters import pluralize
from django.utils.module_loading import import_string
from django.utils.text import get_text_list

from cdp.connections.choices import LOCAL, Pin, is_reachable
from cdp.connections.models import Connection

# Named, not imported: the apps that pin models are above this one.
SOURCES = [
    "cdp.jobs.dependents.unfinished_jobs",
    "proctor.links.open_links",
    "proctor.engine.rescoring.unscored_conversations",
]
HISTORY = "cdp.jobs.dependents.pins_of_every_job"


@dataclass(frozen=True)
class Dependent:
    """One or more things of a kind that are still to call these models."""

    noun: str
    pins: list[Pin]
    count: int = 1

    def works_with(self, connection: Connection) -> bool:
        return all(is_reachable(pin, {connection.pk: connection}) for pin in self.pins)


def dependents_of(connection: Connection) -> list[Dependent]:
    """The work that relies on this connection, each with only those of its pins that are on it."""
    found = []
    for dependent in _every_dependent():
        pins: list[Pin] = [pin for pin in dependent.pins if pin and pin["connection"] == connection.pk]
        if pins:
            found.append(replace(dependent, pins=pins))
    return found


def local_dependents() -> list[Dependent]:
    return [dependent for dependent in _every_dependent() if LOCAL.pin in dependent.pins]


def _every_dependent() -> Iterator[Dependent]:
    for source in SOURCES:
        yield from import_string(source)()


def addresses_used(connection: Connection) -> list[str]:
    """Where its work was pinned, finished or not. The latest job's address comes first."""
    pins = import_string(HISTORY)()
    pins += [pin for dependent in dependents_of(connection) for pin in dependent.pins]
    return [pin["address"] for pin in pins if pin and pin["connection"] == connection.pk]


def in_words(dependents: Iterable[Dependent]) -> str:
    """Counts them, as in "1 unfinished job and 3 open links"; "" for none."""
    counts: Counter[str] = Counter()
    for dependent in dependents:
        counts[dependent.noun] += dependent.count
    return str(get_text_list([f"{n:,} {noun}{pluralize(n)}" for noun, n in counts.items()], "and"))
