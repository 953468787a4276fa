"""Looking up one row where a student or another platform is waiting."""

from typing import TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def one_or_none(rows: QuerySet[M]) -> M | None:
    """For a filter that fits one row at most. To sort, as `first` does, Django would hash every column."""
    return next(iter(rows.order_by()[:1]), None)
