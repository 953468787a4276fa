"""A student in distress is answered kindly, even where their words cannot be taken."""

from collections.abc import Iterator
from contextlib import contextmanager

from cdp.api.errors import ApiError
from cdp.refusal import Refusal
from cdp.ui.translating import translated
from items.models import Item
from proctor.engine.distress import SUPPORT
from proctor.platforms import any_distress_in


@contextmanager
def support_if_refused(texts: list[str], item: Item) -> Iterator[None]:
    """Adds the kind message to a refusal, if one of the student's texts calls for it."""
    try:
        yield
    except Refusal as refusal:
        if not any_distress_in(texts, item):
            raise
        error = ApiError(409, refusal.code, str(refusal))
        error.problem.support_message = translated(SUPPORT, item.language)
        raise error from refusal
