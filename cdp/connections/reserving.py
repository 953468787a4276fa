"""Keeps a workspace under its monthly caps, by reserving each call in the database before it is made.

Calls ask on the model client's loop, which must not touch the database. So the thread that owns the work,
a job's driver or a student's turn, answers them whenever it settles.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections import spending
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Reservation
from cdp.llm.budget import Hold, Quote
from cdp.llm.types import Usage
from cdp.outages import seconds_since_outage
from cdp.refusal import Refusal

# A reservation that is not renewed for this long belonged to a worker that died.
LIFETIME = timedelta(seconds=15)
RENEW_SECONDS = 2
# How often a call that waits for others' reservations looks again.
LOOK_SECONDS = 0.2


class MonthlyBudget:
    """One job's or one turn's calls. With no cap it reserves nothing, and makes no query when it settles."""

    def __init__(
        self,
        room: spending.Room,
        item_id: int | None,
        choices: Sequence[ModelChoice],
        *,
        urgent: bool = False,
    ) -> None:
        self.workspace_id = room.workspace_id
        self.item_id = item_id
        self._choices = choices
        self._urgent = urgent
        self._key = uuid4()
        self._lock = threading.Lock()
        self._holds: list[Hold] = []
        # How many holds have been asked for or released, and how many of those the database knows of.
        self._changes = 0
        self._changes_settled = 0
        self._settled_at = 0.0
        self.is_capped = room.is_capped

    def look_for_cap(self) -> None:
        """Notices a cap that an admin has set since the work began."""
        if not self.is_capped:
            self.is_capped = spending.room_of(self.workspace_id).is_capped

    def ask(self, quote: Quote) -> Hold:
        hold = Hold(quote)
        with self._lock:
            self._holds.append(hold)
            self._changes += 1
        return hold

    def release(self, hold: Hold) -> None:
        with self._lock:
            self._holds.remove(hold)
            self._changes += 1

    @property
    def needs_settling(self) -> bool:
        with self._lock:
            if self._changes > self._changes_settled:
                return True
            if not self._holds:
                return False
            is_waiting = not all(hold.granted.done() for hold in self._holds)
        return time.monotonic() - self._settled_at > (LOOK_SECONDS if is_waiting else RENEW_SECONDS)

    @contextmanager
    def settling(self) -> Iterator[None]:
        """Record usage inside this block. Then ended calls' reservations are freed, and new ones granted.

        The holds are read first, so that every call is at all times either reserved or recorded.
        """
        if not self.needs_settling:
            yield
            return
        with self._lock:
            holds = list(self._holds)
            changes = self._changes
        yield

        answers = self._reserve(holds)
        self._changes_settled = changes
        self._settled_at = time.monotonic()
        for hold, answer in answers.items():
            if isinstance(answer, Refusal):
                hold.granted.set_exception(answer)
            else:
                hold.granted.set_result(answer)

    def close(self) -> None:
        """Ends the reservation after the last settling, counting calls still in flight as made."""
        if self.is_capped:
            with transaction.atomic():
                self._lock_workspace()
                _write_off(list(Reservation.objects.filter(pk=self._key)))

    @transaction.atomic
    def _reserve(self, holds: list[Hold]) -> dict[Hold, float | Refusal]:
        """Answers the waiting holds that can be answered now, and stores what is then held."""
        self._lock_workspace()
        others = self._live_reservations()
        held = [
            hold.granted.result() for hold in holds if hold.granted.done() and not hold.granted.exception()
        ]
        waiting = [hold for hold in holds if not hold.granted.done()]

        answers = self._answer(waiting, held, others) if waiting else {}
        held += [answer for answer in answers.values() if not isinstance(answer, Refusal)]
        self._store(held, keeps_student_waiting=self._urgent and len(answers) < len(waiting))
        return answers

    def _answer(
        self, waiting: list[Hold], held: list[float], others: list[Reservation]
    ) -> dict[Hold, float | Refusal]:
        """Grants or refuses each hold. One that only reservations stand in the way of is left waiting."""
        room = spending.room_of(self.workspace_id)
        if why := room.why_refused(self._choices):
            return {hold: Refusal(why, "capped") for hold in waiting}
        if not self._urgent and any(other.keeps_student_waiting for other in others):
            return {}

        calls = len(held) + sum(other.calls for other in others)
        dollars = sum(held) + sum(other.cost for other in others)
        answers: dict[Hold, float | Refusal] = {}
        for hold in waiting:
            wanted = hold.quote.most
            if wanted > room.dollars:
                answers[hold] = Refusal(spending.CAP_REACHED, "capped")
                continue
            if calls + 1 > room.calls or dollars + wanted > room.dollars:
                break
            answers[hold] = wanted
            calls += 1
            dollars += wanted
        return answers

    def _live_reservations(self) -> list[Reservation]:
        """Those of the workspace's other jobs and turns, once any dead worker's have been written off."""
        others = list(Reservation.objects.filter(workspace=self.workspace_id).exclude(pk=self._key))
        # Nobody could renew during an outage.
        if seconds_since_outage() < LIFETIME.total_seconds():
            return others
        now = timezone.now()
        _write_off([other for other in others if other.expires_at < now])
        return [other for other in others if other.expires_at >= now]

    def _store(self, held: list[float], *, keeps_student_waiting: bool) -> None:
        if not held and not keeps_student_waiting:
            Reservation.objects.filter(pk=self._key).delete()
            return
        Reservation(
            pk=self._key,
            workspace_id=self.workspace_id,
            item_id=self.item_id,
            calls=len(held),
            cost=sum(held),
            keeps_student_waiting=keeps_student_waiting,
            expires_at=timezone.now() + LIFETIME,
        ).save()

    def _lock_workspace(self) -> None:
        Workspace(pk=self.workspace_id).lock()


def _write_off(reservations: list[Reservation]) -> None:
    """Counts reserved calls as made: the provider bills them, though nobody will hear for how much."""
    for reservation in reservations:
        spending.record(reservation.workspace_id, reservation.item_id, Usage(reservation.calls, cost=None))
        reservation.delete()
