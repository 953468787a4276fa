"""Time and peak memory of importing, exporting, starting a run and checking for near-duplicates.

python -m benchmarks.data_operations [--rows 150 1500 15000] [--only NAME ...]
"""

import argparse
import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import in_installation, print_table

# In the order that they run: later ones reuse the item and the embeddings of earlier ones.
OPERATIONS = {
    "import_csv": "Import CSV",
    "import_xlsx": "Import xlsx",
    "export_csv": "Export CSV",
    "export_xlsx": "Export xlsx",
    "start_run": "Start a run",
    "export_bundle": "Export a bundle with two runs",
    "import_bundle": "Import that bundle",
    "check": "Near-duplicate check",
    "check_one_more": "Check one more",
}
# The system reports peak memory in bytes on macOS, and in kilobytes elsewhere.
UNITS_PER_MB = 1024**2 if sys.platform == "darwin" else 1024


def measure(name: str, rows: int) -> str:
    """Peak memory is that of the whole process, which does nothing else."""
    # Models can be imported only once Django is set up.
    from benchmarks.operations import Operations

    with Operations(rows) as operations:
        operation = getattr(operations, name)()
        started, cpu_started = time.perf_counter(), time.process_time()
        operation()
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / UNITS_PER_MB
    return f"{seconds:.2f} | {cpu_seconds:.2f} | {peak:,.0f}"


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time operations on a set of responses.")
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 1500, 15_000])
    parser.add_argument("--only", nargs="+", choices=OPERATIONS, default=list(OPERATIONS))
    options = parser.parse_args(argv)
    table = {name: [title] for name, title in OPERATIONS.items() if name in options.only}
    for rows in options.rows:
        with TemporaryDirectory(prefix="cdp-benchmark-") as folder:
            for name, cells in table.items():
                cells.append(in_installation(Path(folder), measure, name, rows))
    headings = [heading for rows in options.rows for heading in (f"{rows:,} rows: s", "CPU s", "Peak MB")]
    print_table(["Operation", *headings], table.values())


if __name__ == "__main__":
    main()
