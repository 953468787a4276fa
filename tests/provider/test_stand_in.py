"""The stand-in does what the benchmarks and the client's tests rely on it to do."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import httpx2
import pytest

from tests.provider import Provider, StandIn
from tests.provider.limits import Limits

SCHEMA = {"type": "object", "properties": {"quote": {"type": "string"}, "met": {"type": "boolean"}}}


def asking(text="ref-Y1", model="stand-in", **more):
    messages = [
        {"role": "system", "content": f"Fit this: {json.dumps(SCHEMA)}"},
        {"role": "user", "content": text},
    ]
    return {"model": model, "messages": messages} | more


def said(reply):
    return reply.body["choices"][0]["message"]["content"]


@pytest.mark.parametrize(("text", "met"), [("ref-N1 ref-Y2", True), ("ref-Y1 ref-N2", False), ("", False)])
def test_the_last_tag_decides(text, met):
    assert json.loads(said(StandIn()(asking(text)))) == {"quote": text[-6:], "met": met}


def test_delays_centre_on_the_latency_and_a_stall_is_twenty_times_as_long(monkeypatch):
    delays = []
    monkeypatch.setattr("tests.provider.stand_in.time.sleep", delays.append)
    for stand_in in (StandIn(latency=2), StandIn(latency=2, stalls=1)):
        for number in range(500):
            stand_in(asking(f"ref-Y{number}"))
    usual, stalled = delays[:500], delays[500:]
    assert median(usual) == pytest.approx(2, rel=0.1)
    assert stalled == [20 * delay for delay in usual]


def test_the_same_calls_meet_faults_in_any_order():
    calls = [asking(f"ref-Y{number}") for number in range(200)]
    forwards = StandIn(faults=0.2)
    backwards = StandIn(faults=0.2)
    assert [forwards(call) for call in calls] == [backwards(call) for call in calls[::-1]][::-1]
    assert 25 < forwards.stats()["faults"] < 55


@pytest.mark.parametrize(("vendor", "tokens"), [("azure", 2500), ("openai", 2000), ("gemini", 500)])
def test_each_vendor_charges_in_its_own_way(vendor, tokens):
    assert Limits(vendor, rpm=0, tpm=10_000, minute=60).charge_for(500, 2000) == tokens


@pytest.mark.parametrize(("vendor", "wait"), [("azure", 50), ("openai", 20)])
def test_tokens_come_back_when_the_refusal_says(vendor, wait):
    limits = Limits(vendor, rpm=0, tpm=6000, minute=60)
    assert limits.take(6000, now=0) is None
    assert limits.take(3000, now=10).headers["retry-after"] == wait
    assert limits.take(3000, now=9 + wait).status == 429
    assert limits.take(3000, now=10 + wait) is None


def test_a_seconds_share_of_requests_may_come_at_once():
    limits = Limits("openai", rpm=600, tpm=0, minute=60)
    assert [limits.take(0, now=0) for _ in range(10)] == [None] * 10
    assert limits.take(0, now=0).headers["retry-after-ms"] == 100


def test_each_model_has_limits_of_its_own():
    stand_in = StandIn(tpm=3000)
    replies = [stand_in(asking(model=model, max_tokens=2000)) for model in ("one", "one", "two")]
    assert [reply.status for reply in replies] == [200, 429, 200]
    assert replies[2].headers["x-ratelimit-remaining-tokens"] == 1000


def test_a_quota_runs_out():
    stand_in = StandIn(quota=1)
    assert stand_in(asking()).status == 200
    assert stand_in(asking()).body["error"]["code"] == "insufficient_quota"


@pytest.mark.parametrize(
    ("kind", "status", "wait"),
    [("overload", 503, "'retry-after': 8"), ("gemini", 429, "'8s'"), ("openrouter", 402, "'retry-after': 8")],
)
def test_an_outage_says_how_long_it_has_left(kind, status, wait, monkeypatch):
    now = 100
    monkeypatch.setattr("tests.provider.stand_in.time.monotonic", lambda: now)
    stand_in = StandIn(outage=8, outage_kind=kind, outage_after=1)
    assert stand_in(asking()).status == 200

    refusal = stand_in(asking())
    assert refusal.status == status
    assert wait in str(refusal)

    now += 8
    assert stand_in(asking()).status == 200


def test_ollama_silently_loses_the_start_of_a_long_prompt():
    with Provider(StandIn(context=100)) as provider:
        reply = httpx2.post(f"{provider.url}/chat/completions", json=asking("ref-Y1" + " um" * 200)).json()
        [loaded] = httpx2.get(f"{provider.origin}/api/ps").json()["models"]
    assert json.loads(reply["choices"][0]["message"]["content"])["met"] is False
    assert reply["usage"]["prompt_tokens"] == loaded["context_length"] == 100


def test_a_long_thinker_answers_only_when_given_room():
    assert said(StandIn()(asking(model="long-thinker", max_tokens=2000))) == ""
    assert json.loads(said(StandIn()(asking(model="long-thinker", max_tokens=3000))))["met"]


@pytest.mark.slow
def test_the_process_holds_hundreds_of_calls_at_once():
    command = [sys.executable, "-m", "tests.provider", "--latency", "3", "--sigma", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]
    ) as process:
        try:
            url = process.stdout.readline().strip()
            client = httpx2.Client(base_url=url, limits=httpx2.Limits(), timeout=60)
            with client, ThreadPoolExecutor(200) as threads:
                list(threads.map(lambda _: client.post("/chat/completions", json=asking()), range(200)))
                stats = client.get("/stats").json()
        finally:
            process.kill()
    assert stats["answered"] == 200
    assert stats["peak_in_flight"] > 100
