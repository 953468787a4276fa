"""A response's optional columns, as its page lists them."""

from typing import NamedTuple

from criteria.versions import current_version
from datasets.columns.votes import SETTLED
from datasets.models import Response


class CriterionTicks(NamedTuple):
    number: int
    # Each rater's name, and whether they found it met. A settled label comes first.
    ticks: list[tuple[str, bool]]


class StoredColumns(NamedTuple):
    rater_labels: list[tuple[str, str]]
    criteria: list[CriterionTicks]
    groups: list[tuple[str, str]]


def stored_columns(response: Response) -> StoredColumns:
    return StoredColumns(
        sorted(response.rater_labels.items()), _criterion_ticks(response), sorted(response.groups.items())
    )


def _criterion_ticks(response: Response) -> list[CriterionTicks]:
    """The response's labels for each of its item's current criteria that has any."""
    version = current_version(response.item) if response.criterion_labels else None
    by_rater = sorted(response.criterion_labels.items())

    rows = []
    for number, key in enumerate(map(str, version.criterion_ids if version else []), 1):
        ticks = [
            ("Settled" if rater == SETTLED else rater, met[key]) for rater, met in by_rater if key in met
        ]
        if ticks:
            rows.append(CriterionTicks(number, ticks))
    return rows
