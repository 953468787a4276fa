"""Noting who has seen a round's outcome, since they can no longer undo their labels.

A GET writes nothing. So a page that shows an outcome includes rating/unblind.html, which posts as it loads.
"""

from collections.abc import Iterable

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.models import Round


def unblind(round_: Round, *, by: User) -> None:
    """Notes that this person has been shown other people's labels, or the round's outcome."""
    require_role(by, round_.workspace_id)
    round_.unblinded.add(by)


def still_blind(rounds: Iterable[Round], viewer: User) -> list[Round]:
    """Those of the rounds whose outcome this person is not yet known to have seen."""
    return list(Round.objects.filter(pk__in=[round_.pk for round_ in rounds]).exclude(unblinded=viewer))
