"""What a kind of job must provide. The driver does the rest: leases, progress, stopping and usage."""

from abc import ABC, abstractmethod
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from django.db import connection

from cdp.jobs.connections import endpoint_of
from cdp.jobs.keys import KeyUnreadable
from cdp.jobs.models import Job, Unit
from cdp.llm.types import Outcome, Request, Usage

# Kind to the dotted path of a callable that takes the job and returns its Work. Apps add theirs on start.
KINDS: dict[str, str] = {}

# Local models use every core, so they take turns.
_local_lane = ThreadPoolExecutor(1, "cdp-local")


class CannotGoOn(Exception):
    """Pauses the job, with this as the cause."""


class Work(ABC):
    def __init__(self, job: Job) -> None:
        self.job = job

    @property
    def width(self) -> int:
        """How many units are worth having under way."""
        return 1

    @property
    def stop_cause(self) -> str:
        return ""

    @property
    def wait_cause(self) -> str:
        return ""

    @abstractmethod
    def begin(self, positions: list[int]) -> dict[int, Future]: ...

    @abstractmethod
    def save(self, results: dict[int, Any]) -> dict[int, Unit.State]:
        """Store results, inside a transaction, and return each unit's new state."""

    def halt(self) -> None:  # noqa: B027
        """Begin nothing more."""

    def take_usage(self) -> Usage | None:
        return None

    def finish(self) -> None:  # noqa: B027
        """Called in the transaction that marks the job done."""


class LocalWork(Work):
    """Work done on this machine's own processor, `width` units at a time."""

    @abstractmethod
    def compute(self, positions: list[int]) -> dict[int, Any]:
        """A result for each position; None if it failed."""

    @abstractmethod
    def store(self, position: int, result: Any) -> None: ...

    def begin(self, positions: list[int]) -> dict[int, Future]:
        return dict.fromkeys(positions, _local_lane.submit(self._compute, positions))

    def save(self, results: dict[int, dict[int, Any]]) -> dict[int, Unit.State]:
        succeeded = {
            position: batch[position] for position, batch in results.items() if batch[position] is not None
        }
        for position, result in succeeded.items():
            self.store(position, result)
        return dict.fromkeys(results, Unit.State.FAILED) | dict.fromkeys(succeeded, Unit.State.DONE)

    def _compute(self, positions: list[int]) -> dict[int, Any]:
        try:
            return self.compute(positions)
        finally:
            connection.close()


class ModelWork(Work):
    """Work that asks a language model one question per unit."""

    def __init__(self, job: Job) -> None:
        from cdp.llm.client import Batch  # The SDK takes half a second to import.

        super().__init__(job)
        assert job.connection
        if not job.connection.is_active or job.connection.base_url != job.base_url:
            raise CannotGoOn(
                "Its model connection was switched off or moved to another address. Start afresh."
            )
        try:
            self.batch = Batch(endpoint_of(job.connection), max_calls=max(0, job.call_cap - job.calls))
        except KeyUnreadable as error:
            raise CannotGoOn(str(error)) from None

    @abstractmethod
    def requests(self, positions: list[int]) -> dict[int, Request]: ...

    @abstractmethod
    def store(self, outcomes: dict[int, Outcome]) -> None: ...

    @property
    def width(self) -> int:
        return self.batch.width

    @property
    def stop_cause(self) -> str:
        return self.batch.stop_cause

    @property
    def wait_cause(self) -> str:
        return self.batch.wait_cause

    def begin(self, positions: list[int]) -> dict[int, Future]:
        return {position: self.batch.submit(ask) for position, ask in self.requests(positions).items()}

    def save(self, results: dict[int, Outcome]) -> dict[int, Unit.State]:
        ended = {position: outcome for position, outcome in results.items() if not outcome.stopped}
        self.store(ended)
        return dict.fromkeys(results, Unit.State.PENDING) | {
            position: Unit.State.FAILED if outcome.value is None else Unit.State.DONE
            for position, outcome in ended.items()
        }

    def halt(self) -> None:
        self.batch.halt("Stopped.")

    def take_usage(self) -> Usage | None:
        return self.batch.take_usage()
