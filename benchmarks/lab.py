"""A study of the published size against instant replies. Each job is cancelled part-way and resumed."""

import argparse
import re
import time
from collections.abc import Sequence
from typing import Any

from benchmarks.harness import print_table
from benchmarks.live_site import Creator, StandInProcess, installation, tagged_sheet

LAB = "/workspaces/1/lab/"


def time_job(
    creator: Creator, provider: StandInProcess, path: str, estimate_path: str, fields: dict[str, Any]
) -> list[str]:
    estimate = creator.submit(estimate_path, fields).text
    started, before = time.monotonic(), provider.stats()["requests"]
    [progress] = re.findall(r'hx-get="(/jobs/\d+/)"', creator.submit(path, fields).text)
    time.sleep(2)
    creator.submit(f"{progress}cancel/", {})
    time.sleep(2)
    creator.submit(f"{progress}resume/", {})
    creator.wait_for(progress)
    [shown], [done] = (
        re.findall(r"([\d,]+) calls</b>", estimate),
        re.findall(r"<b>(.+?)</b>", creator.get(progress).text),
    )
    return [shown, f"{provider.stats()['requests'] - before:,}", done, f"{time.monotonic() - started:.0f}"]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args(argv)
    provider = StandInProcess()
    with installation("SQLite") as creator, provider.serving():
        model = creator.connect(provider.url)
        creator.add_item(tagged_sheet(3))
        students = {
            "items": 1,
            "count": 200,
            "students": model,
            "behaviours": "hesitates",
            "answers": "right",
        }
        arms = {
            "sources": "simulated",
            "size": 600,
            "recorded": 0,
            "critics": model,
            "screening_tries": 10,
            "talks": 0,
        }
        rows = [
            ["200 conversations", *time_job(creator, provider, LAB, f"{LAB}cases/estimate/", students)],
            [
                "Their cases, screened 10 times",
                *time_job(creator, provider, f"{LAB}experiments/", f"{LAB}experiments/estimate/", arms),
            ],
        ]
    print_table(["Job", "Most calls shown beforehand", "Calls made", "Units done", "Seconds"], rows)


if __name__ == "__main__":
    main()
