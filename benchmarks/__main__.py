"""Every speed benchmark in turn: python -m benchmarks [--inspect PYTHON]"""

import argparse

from benchmarks import commands, data_operations, lab, limited_class, pages, sharing, students, throughput
from benchmarks.api import scoring
from benchmarks.bank import importing
from benchmarks.classes import grid, pupils

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", metavar="PYTHON", help="a Python that has inspect-ai and openai")
    options = parser.parse_args()
    throughput.main(["--inspect", options.inspect] if options.inspect else [])
    for benchmark in (
        students,
        pupils,
        grid,
        scoring,
        limited_class,
        sharing,
        lab,
        commands,
        pages,
        data_operations,
        importing,
    ):
        benchmark.main([])
