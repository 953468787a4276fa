"""A teacher's own verdicts. They change the mark, and nothing that the scorer or ProctorBot does."""

from django.db import transaction

from cdp.accounts.models import User
from cdp.classes.marking.access import lock_for_marking
from cdp.classes.marking.offers import keep_offer_true
from cdp.classes.models import PupilWork
from cdp.refusal import Refusal


@transaction.atomic
def override(work: PupilWork, number: int, *, met: bool, by: User) -> None:
    """Says whether the criterion with this number is met. Saying the same again changes nothing."""
    lock_for_marking(work, by)
    if not 1 <= number <= len(work.conversation.bot.rubric.criteria):
        raise Refusal(f"This item has no criterion {number}.", "no_criterion")

    if not work.overrides.filter(criterion=number, met=met).exists():
        work.overrides.update_or_create(criterion=number, defaults={"met": met, "by": by})
        keep_offer_true(work)


@transaction.atomic
def undo_override(work: PupilWork, number: int, *, met: bool, by: User) -> None:
    """Goes back to the scorer's verdict. `met` is what the override that was shown said."""
    lock_for_marking(work, by)
    stored = work.overrides.filter(criterion=number).first()
    if stored is None:
        return
    if stored.met != met:
        raise Refusal(f"{stored.by.name} has changed this verdict since. Reload the page to see it.", "stale")

    stored.delete()
    keep_offer_true(work)
