"""Times llama.cpp's server on the prompt that hosted scorers are sent, for `speed.py`."""

import asyncio
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple
from unittest.mock import patch

import httpx2

from cdp.llm import sender
from cdp.llm.chat.body import build_body
from cdp.llm.providers import PROVIDERS
from cdp.llm.types import ModelRequest
from tests.services import free_port, wait_until

if TYPE_CHECKING:
    from cdp.connections.choices import ModelChoice
    from scoring.engines.verdicts import Scored

SLOTS = 8
# Each slot has a cache of its own, so that it attends to no other's text, and is never copied out and back.
FLAGS = "--reasoning off --flash-attn on --no-kv-unified --cache-ram 0 --no-ui --offline"
# One slow core can take longer over a wave of calls than the client would wait.
PATIENCE_SECONDS = 1800


class Timing(NamedTuple):
    """How long scoring took, with the model loaded already."""

    seconds: float
    # Of those, the time spent reading the instructions once.
    prefix_seconds: float
    labels: list[str]
    verdicts: list["Scored"]


@contextmanager
def serving(binary: Path, model: Path, threads: int, slot_tokens: int = 2048) -> Iterator["ModelChoice"]:
    """Starts the server on loopback, and has the client fill its slots. Django must be set up."""
    from cdp.connections.choices import ModelChoice
    from cdp.connections.models import Connection

    port = free_port()
    url = f"http://127.0.0.1:{port}/v1"
    sizes = f"--threads {threads} --parallel {SLOTS} --ctx-size {SLOTS * slot_tokens}"
    command = [binary, "--model", model, *f"--host 127.0.0.1 --port {port} {sizes} {FLAGS}".split()]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(
            [*command, "--slot-save-path", folder], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as server,
        patch.dict(PROVIDERS, llamacpp=replace(PROVIDERS["llamacpp"], width=SLOTS)),
        patch.object(sender, "DEADLINE_SECONDS", PATIENCE_SECONDS),
    ):
        try:
            wait_until(lambda: _is_ready(server, url))
            yield ModelChoice(
                Connection(pk=1, name="llama.cpp", provider="llamacpp", base_url=url), model.stem
            )
        finally:
            server.kill()


def _is_ready(server: subprocess.Popen, url: str) -> bool:
    if server.poll() is not None:
        raise SystemExit(f"The server stopped. To see why, run: {' '.join(map(str, server.args))}")
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    return False


def time_llama_server(binary: Path, model: Path, count: int, threads: int = 2) -> Timing:
    """Scores the funfair demo's first responses by its sharp criteria. Django must be set up."""
    from benchmarks.local_model.demo import FUNFAIR, read_demo
    from cdp.connections.calling import Caller
    from scoring.engines.llm_scorer import reply_type
    from scoring.engines.scorers import Setup

    rubric, labelled = read_demo(FUNFAIR)
    contents, labels = zip(*labelled[:count], strict=True)
    with serving(binary, model, threads) as choice:
        setup = Setup.of(None, rubric, [choice])
        scorer = setup.scorer(None)
        caller = Caller([choice], max_calls=None)

        async def score_all() -> list:
            return await asyncio.gather(*(scorer.score(caller, content) for content in contents))

        started = time.monotonic()
        _share_prefix(choice, ModelRequest(choice.model, setup.prompt, "", reply_type(len(rubric.criteria))))
        prefix_seconds = time.monotonic() - started
        verdicts = caller.start(score_all()).result()
        seconds = time.monotonic() - started

    return Timing(seconds, prefix_seconds, list(labels), verdicts)


def _share_prefix(choice: "ModelChoice", request: ModelRequest) -> None:
    """Has the instructions read once for all the slots. Left to itself, the server reads them for each."""
    body = build_body(request, PROVIDERS["llamacpp"].parameters) | {"id_slot": 0, "max_tokens": 1}
    address = choice.connection.base_url.removesuffix("/v1")
    with httpx2.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False) as server:
        server.post("/v1/chat/completions", json=body).raise_for_status()
        for slot in range(SLOTS):
            action = "restore" if slot else "save"
            server.post(f"/slots/{slot}?action={action}", json={"filename": "prefix"}).raise_for_status()
