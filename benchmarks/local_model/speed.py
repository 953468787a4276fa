"""Time the local model on the funfair demo through a site's pages, and llama.cpp's server in the same run.

    python -m benchmarks.local_model.speed LLAMA_SERVER MODEL.gguf [--count 48]

Build the server for this processor (-DGGML_NATIVE=ON), and convert the model to Q8_0 with its
convert_hf_to_gguf.py.
"""

import argparse
import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import in_installation, print_table
from benchmarks.live_site import Creator, installation, progress_of
from benchmarks.local_model.llama_server import time_llama_server

ITEM = Path(__file__).parents[2] / "cdp" / "transfer" / "demo_items" / "ride-credits.json"
RESPONSES = 150


def switch_on(creator: Creator) -> None:
    creator.submit("/models/local/use/", {})
    while "runs on this computer" not in creator.get("/models/local/").text:
        time.sleep(0.2)


def time_run(creator: Creator, item: str) -> float:
    """Seconds from the click to the result."""
    started = time.monotonic()
    page = creator.submit(f"{item}runs/", {"scorer": "local"})
    creator.wait_for(progress_of(page.text))
    return time.monotonic() - started


def time_site() -> dict[str, float]:
    described = json.loads(ITEM.read_bytes())
    first, second = described["suggested_criteria"]
    sharp = {"criterion_1": first, "criterion_2": second, "guidance": described["suggested_guidance"]}

    seconds = {}
    with installation("SQLite") as creator:
        item = creator.submit("/workspaces/1/demo/", {}).url.path.removesuffix("runs/")
        creator.submit(f"{item}criteria/", sharp | {"edition": 1})
        creator.wait_for_duplicates(item)

        started = time.monotonic()
        switch_on(creator)
        seconds["Opening"] = time.monotonic() - started
        seconds["First run"] = time_run(creator, item)
        seconds["Again, with nothing to reread"] = time_run(creator, item)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--count", type=int, default=48, help="how many responses the server scores")
    options = parser.parse_args()

    seconds = time_site()
    print_table(list(seconds), [[f"{each:.1f} s" for each in seconds.values()]])

    with TemporaryDirectory() as folder:
        arguments = (options.binary, options.model, options.count, os.cpu_count())
        timing = in_installation(Path(folder), time_llama_server, *arguments)
    replies = zip(timing.labels, timing.verdicts, strict=True)
    print_table(
        ["Label", "Accepted", "The server's reply"],
        ([label, scored.complete, " ".join(scored.raw_reply.split())] for label, scored in replies),
    )

    # Over the whole set, it too would read its instructions only once.
    theirs = (timing.seconds - timing.prefix_seconds) / options.count + timing.prefix_seconds / RESPONSES
    ours = seconds["First run"] / RESPONSES
    print(f"A response takes {ours:.2f} s, and llama-server {theirs:.1f} s: {theirs / ours:.1f} times that")


if __name__ == "__main__":
    main()
