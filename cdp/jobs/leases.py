"""Who is working on which units. A dead worker's leases lapse, and another takes them over."""

from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from cdp.jobs.models import Job, Unit, UnitState
from cdp.outages import seconds_since_outage
from cdp.refusal import Refusal

LEASE = timedelta(seconds=6)
MOST_LAPSES = 3


def leases_can_lapse() -> bool:
    """Whether a lease may be taken over: not just after an outage, when nobody could renew theirs."""
    return seconds_since_outage() > LEASE.total_seconds()


def claimable() -> QuerySet[Unit]:
    free = Q(holder=None)
    if leases_can_lapse():
        free |= Q(leased_until__lt=timezone.now())
    return Unit.objects.filter(free, state=UnitState.PENDING)


class Leases:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.holder = uuid4()
        # How many of the latest claim's units another worker had begun.
        self.taken_over = 0

    @transaction.atomic
    def claim(self, most: int) -> list[int]:
        """Leases up to this many free units, and returns their positions."""
        free = claimable().filter(job=self.job).select_for_update(skip_locked=True).order_by("position")
        rows = list(free.values_list("position", "holder", "lapses")[:most])
        if any(lapses >= MOST_LAPSES for _, _, lapses in rows):
            raise Refusal(
                "Workers stopped several times on this job; one may be short of memory.", "keeps_lapsing"
            )

        positions = [position for position, _, _ in rows]
        lapsed = [position for position, holder, _ in rows if holder not in (None, self.holder)]
        self.taken_over = self._units(lapsed).update(lapses=F("lapses") + 1)
        self._units(positions).update(holder=self.holder, leased_until=timezone.now() + LEASE)
        return positions

    def renew(self, positions: list[int]) -> None:
        self._units(positions).filter(holder=self.holder).update(leased_until=timezone.now() + LEASE)

    def still_held(self, positions: list[int]) -> list[int]:
        """Those that this worker still holds, locked so that only one worker ever stores a unit's result."""
        held = self._units(positions).filter(holder=self.holder).select_for_update()
        return list(held.values_list("position", flat=True))

    def release(self, positions: list[int], state: str = UnitState.PENDING) -> None:
        self._units(positions).filter(holder=self.holder).update(state=state, holder=None, leased_until=None)

    def _units(self, positions: list[int]) -> QuerySet[Unit]:
        return Unit.objects.filter(job=self.job, position__in=positions)
