"""Reading a workbook in a process of its own, under limits on memory and time.

A few hundred bytes can describe gigabytes of cells, and calamine ends its process when memory runs out.
"""

import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import BoundedSemaphore
from typing import TypeVar

from datasets.sheets.errors import SheetError

Result = TypeVar("Result")

_MOST_MEMORY = 800 * 2**20
_AT_ONCE = BoundedSemaphore(2)


def run_contained(read: Callable[[], Result], *, cpu_seconds: int) -> Result:
    """Returns what `read` returns, or raises its SheetError. Both cross over as pickles."""
    with _AT_ONCE:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(cpu_seconds)],
            input=pickle.dumps(read),
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "RUST_BACKTRACE": "0"},
        )
    if child.returncode:
        raise SheetError(
            "The workbook is damaged, or takes too much memory or time to read. "
            "Copy the responses into a new workbook, or save their sheet as CSV."
        ) from ChildProcessError(child.stderr.decode(errors="replace"))

    outcome: Result | SheetError = pickle.loads(child.stdout)
    if isinstance(outcome, SheetError):
        raise outcome
    return outcome


def _run_as_child(cpu_seconds: int) -> None:
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: cpu_seconds, resource.RLIMIT_AS: _MOST_MEMORY}
    for kind, limit in limits.items():
        # A lower limit may be in force already, and macOS accepts none on memory.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))

    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except SheetError as refusal:
        outcome = refusal
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _run_as_child(int(sys.argv[1]))
