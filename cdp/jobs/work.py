"""What a kind of job must provide. The driver does the rest: leases, progress, stopping and usage."""

from abc import ABC, abstractmethod
from collections.abc import Container, Coroutine
from concurrent.futures import Future
from typing import Any

from cdp.connections.calling import Caller, Stopped
from cdp.connections.choices import from_pins
from cdp.connections.reserving import MonthlyBudget
from cdp.connections.spending import room_of
from cdp.jobs.models import Job, UnitState
from cdp.llm.types import Usage
from cdp.local import processor

QUEUED = "Queued behind other work on this computer. It starts by itself."


class Work(ABC):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.choices = from_pins(job.pins)
        self.budget = MonthlyBudget(room_of(job.workspace_id), job.item_id, self.choices)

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

    def may_claim(self) -> bool:
        """Whether to take units just now. Asked inside the transaction that would lease them."""
        return True

    @abstractmethod
    def begin(self, positions: list[int]) -> dict[int, Future]:
        """Starts these units, and returns each one's result to come."""

    @abstractmethod
    def save(self, results: dict[int, Any]) -> dict[int, UnitState]:
        """Store results, inside a transaction, and return each unit's new state."""

    def look_at_progress(self) -> None:  # noqa: B027
        """Called at every tick, for work whose units end elsewhere and must be looked for."""

    def halt(self) -> None:  # noqa: B027
        """Begin nothing more."""

    def take_usage(self) -> Usage | None:
        return None

    def finish(self) -> None:  # noqa: B027
        """Does whatever needs every unit, in the transaction that marks the job done."""


class LocalWork(Work):
    """Work done on this machine's own processor, `width` units at a time."""

    _piece: processor.Slice | None = None

    @property
    def wait_cause(self) -> str:
        return QUEUED if self._piece and self._piece.is_queued else ""

    @abstractmethod
    def compute(self, positions: list[int]) -> dict[int, Any]:
        """A result for each position; None if it failed. Long steps call `processor.give_way`."""

    @abstractmethod
    def store(self, position: int, result: Any) -> None: ...

    def begin(self, positions: list[int]) -> dict[int, Future]:
        self._piece = processor.submit(self.compute, positions)
        return dict.fromkeys(positions, self._piece)

    def save(self, results: dict[int, dict[int, Any]]) -> dict[int, UnitState]:
        succeeded = {
            position: batch[position] for position, batch in results.items() if batch[position] is not None
        }
        for position, result in succeeded.items():
            self.store(position, result)
        return dict.fromkeys(results, UnitState.FAILED) | dict.fromkeys(succeeded, UnitState.DONE)

    def halt(self) -> None:
        if self._piece:
            self._piece.withdraw()


class ModelWork(Work):
    """Work that asks language models."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.caller = Caller(self.choices, max_calls=max(0, job.call_cap - job.calls), budget=self.budget)

    @abstractmethod
    def tasks(self, positions: list[int]) -> dict[int, Coroutine]:
        """Read what each unit needs, and return a coroutine that does it."""

    @abstractmethod
    def store(self, results: dict[int, Any]) -> Container[int]:
        """Stores the units' results, and returns the positions that failed."""

    def keep_unfinished(self, positions: list[int]) -> None:
        """Store what a halt cut short, for units that take many calls."""

    @property
    def width(self) -> int:
        # A worker that found nothing to do must not take a share of the limit from one that did.
        if self.caller.is_asking:
            self.caller.share_limits()
        return self.caller.width

    @property
    def stop_cause(self) -> str:
        return self.caller.stop_cause

    @property
    def wait_cause(self) -> str:
        return self.caller.wait_cause

    def begin(self, positions: list[int]) -> dict[int, Future]:
        return {at: self.caller.start(_unless_stopped(task)) for at, task in self.tasks(positions).items()}

    def save(self, results: dict[int, Any]) -> dict[int, UnitState]:
        ended = {position: result for position, result in results.items() if result is not Stopped}
        failed = self.store(ended)
        self.keep_unfinished([position for position in results if position not in ended])
        return dict.fromkeys(results, UnitState.PENDING) | {
            position: UnitState.FAILED if position in failed else UnitState.DONE for position in ended
        }

    def halt(self) -> None:
        self.caller.halt()

    def take_usage(self) -> Usage | None:
        return self.caller.take_usage()


async def _unless_stopped(task: Coroutine) -> Any:
    try:
        return await task
    except Stopped:
        return Stopped
