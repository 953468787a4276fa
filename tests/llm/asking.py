"""The reply type and the short cuts that these tests share."""

import time

from pydantic import BaseModel

from cdp.llm.client import Batch
from cdp.llm.types import Endpoint, ModelRequest
from tests.provider import content

KEY = "sk-test-0123456789"
PATIENCE = 30


class Verdict(BaseModel):
    reason: str
    met: bool


MET = content({"reason": "It says so.", "met": True})


def batch_for(provider, kind="compatible", **options):
    return Batch(Endpoint(kind, provider.url, KEY), **options)


def request(text="an answer", model="test-model"):
    return ModelRequest(model, "Judge the answer.", text, Verdict)


def ask(batch, text="an answer", model="test-model"):
    return batch.submit(request(text, model)).result(PATIENCE)


def submit_many(batch, count):
    return [batch.submit(request(str(number))) for number in range(count)]


def outcomes_of(futures):
    return [future.result(PATIENCE) for future in futures]


def wait_until(condition):
    for _ in range(PATIENCE * 100):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("The condition never came true.")
