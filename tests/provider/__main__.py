"""Serve the stand-in provider on loopback, and print its address. GET /stats gives its counts.

It judges nothing: a response that holds `ref-Y1` meets every criterion, and any other meets none.
"""

import argparse
import threading
from contextlib import suppress
from dataclasses import fields

from tests.provider import HABITS, Provider, Reply, StandIn


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.provider", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="any free one, unless given")
    for option in fields(StandIn):
        flag = "--" + option.name.replace("_", "-")
        parser.add_argument(flag, type=option.type, default=option.default, **option.metadata)
    options = vars(parser.parse_args())
    port = options.pop("port")

    provider = Provider(StandIn(**options), port=port, keep_requests=False)
    provider.models = Reply(200, {"object": "list", "data": [{"id": name} for name in ("stand-in", *HABITS)]})
    with provider, suppress(KeyboardInterrupt):
        print(f"{provider.origin}/v1", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
