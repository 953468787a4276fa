"""Time the local model on the funfair demo through a site's pages, and llama.cpp's server in the same run.

    python -m benchmarks.local_model.speed LLAMA_SERVER MODEL.gguf [--count 48]

See llama_server.py for how to build them.
"""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import in_installation, print_table
from benchmarks.live_site import Creator, installation, progress_of
from benchmarks.local_model.llama_server import server_parser, time_llama_server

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
    parser = server_parser(__doc__)
    parser.add_argument("--count", type=int, default=48)
    options = parser.parse_args()

    seconds = time_site()
    print_table(list(seconds), [[f"{each:.1f} s" for each in seconds.values()]])

    with TemporaryDirectory() as folder:
        arguments = (options.binary, options.model, options.count, options.threads)
        timing = in_installation(Path(folder), time_llama_server, *arguments)
    # Over the whole set, it too would read its instructions only once.
    theirs = (timing.seconds - timing.prefix_seconds) / options.count + timing.prefix_seconds / RESPONSES
    agreeing = sum(
        accepted == (label == "correct")
        for accepted, label in zip(timing.accepted, timing.labels, strict=True)
    )
    print(
        f"llama-server left {timing.accepted.count(None)} unscored, and agreed on {agreeing} of {options.count}"
    )
    ours = seconds["First run"] / RESPONSES
    print(
        f"A response takes us {ours:.2f} s and llama-server {theirs:.1f} s: {theirs / ours:.0f} times as long"
    )


if __name__ == "__main__":
    main()
