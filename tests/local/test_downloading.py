"""First use of a model, against a hub on loopback that serves the real text model."""

import threading
import time
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

from cdp.local import opening
from cdp.local.opening import PINS, ModelUnavailable
from critique.judging import WORDS_ALONE
from datasets import encoder
from datasets.encoder import encode
from proctor.engine.questions import QUESTIONS
from tests.local.hub import Hub
from tests.proctor.scripts import LEAK, critique, models
from tests.proctor.test_conversations import Student, make_link
from tests.services import wait_until

pytestmark = pytest.mark.slow

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PIN = PINS[MODEL]
WEIGHTS = "model.safetensors"
TEXTS = ["I halved it"]


@pytest.fixture
def expected():
    return encode(MODEL, TEXTS)


@pytest.fixture
def hub(expected, monkeypatch, tmp_path):
    """Also makes this a computer with no models."""
    with Hub(MODEL) as hub:
        hub.stand_in(monkeypatch, tmp_path)
        monkeypatch.setattr(encoder, "_memory", type(encoder._memory)())
        yield hub

        hub.answering.set()
        for fetch in opening._fetches.values():
            fetch.join()


def size_of_model(hub):
    return sum((hub.folder / name).stat().st_size for name in PIN.files)


def cache(hub, revision, files):
    """Leaves files as the hub's own client does."""
    root = Path(constants.HF_HUB_CACHE) / "models--sentence-transformers--all-MiniLM-L6-v2"
    (root / "refs").mkdir(parents=True)
    (root / "refs" / "main").write_text(revision)
    for name in files:
        (root / "snapshots" / revision / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "snapshots" / revision / name).symlink_to(hub.folder / name)


def test_a_download_that_stops_half_way_resumes_and_fetches_no_byte_twice(hub, expected):
    hub.allowance = 40_000_000
    with pytest.raises(ModelUnavailable, match="what has arrived is kept"):
        encode(MODEL, TEXTS)

    hub.allowance = 10**12
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)
    assert hub.sent == size_of_model(hub)
    assert all(f"/resolve/{PIN.revision}/" in path for path in hub.requests)


def test_a_connection_that_keeps_dropping_still_finishes(hub, expected):
    hub.most_at_once = 35_000_000
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)


def test_a_proxy_that_ignores_ranges_does_not_spoil_the_file(hub, expected):
    hub.allowance = 40_000_000
    with pytest.raises(ModelUnavailable):
        encode(MODEL, TEXTS)

    hub.allowance = 10**12
    hub.honours_ranges = False
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)


def test_a_damaged_file_is_not_kept(hub, expected):
    hub.garbles = True
    with pytest.raises(ModelUnavailable):
        encode(MODEL, TEXTS)

    hub.garbles = False
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)


def test_a_copy_that_has_only_its_weights_is_completed(hub, expected):
    cache(hub, PIN.revision, ["config.json", "modules.json", WEIGHTS])
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)
    assert not any(WEIGHTS in path for path in hub.requests)


def test_a_cached_copy_of_another_revision_is_still_used(hub, expected):
    cache(hub, "a" * 40, PIN.files)
    np.testing.assert_allclose(encode(MODEL, TEXTS), expected, atol=1e-6)
    assert hub.requests == []


def test_a_folder_opens_without_the_hub(hub, expected):
    np.testing.assert_allclose(encode(str(hub.folder), TEXTS), expected, atol=1e-6)
    assert hub.requests == []


def test_another_model_that_stopped_before_its_vocabulary_is_completed(hub, expected):
    hub.withheld = ["tokenizer.json", "vocab.txt"]
    with pytest.raises(ModelUnavailable):
        encode("school/own-model", TEXTS)

    hub.withheld = []
    np.testing.assert_allclose(encode("school/own-model", TEXTS), expected, atol=1e-6)


@pytest.mark.parametrize("model", [MODEL, "school/own-model"])
@pytest.mark.parametrize("status", [403, 503, None])
def test_a_blocked_or_silent_hub_is_asked_once_and_then_left_alone(hub, monkeypatch, model, status):
    monkeypatch.setattr(opening, "RETRY_SECONDS", 600)
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
    hub.status = status
    if status is None:
        hub.answering.clear()

    for _ in range(3):
        with pytest.raises(ModelUnavailable, match="internet connection"):
            encode(model, TEXTS)
    assert len(hub.requests) == 1


def test_whoever_will_not_wait_starts_the_download_and_is_not_held_up(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 60)
    hub.answering.clear()
    job = threading.Thread(target=encode, args=[MODEL, ["A job waits."]])
    began = time.monotonic()
    with pytest.raises(ModelUnavailable, match="still being downloaded"):
        encode(MODEL, TEXTS, wait=False)
    wait_until(lambda: hub.requests)
    job.start()
    with pytest.raises(ModelUnavailable, match="still being downloaded"):
        encode(MODEL, TEXTS, wait=False)
    assert time.monotonic() - began < 10

    hub.answering.set()
    job.join()
    assert len(encode(MODEL, TEXTS, wait=False)) == 1
    assert hub.sent == size_of_model(hub)


def test_a_student_on_a_language_model_gets_a_guarded_reply_while_the_hub_is_silent(
    hub, client, item, model, provider, monkeypatch
):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 600)
    hub.answering.clear()
    provider.script = models("Why did you mention a bicycle?")
    link = make_link(client, item)

    turn = Student(link).say("I divided")
    assert "bicycle" in turn.reply
    assert turn.steps[-1] == {"code": "guard", "name": "Guard", "text": WORDS_ALONE, "passed": True}

    provider.script = models(LEAK, lambda reply: critique(False))
    assert Student(link).say("I divided").reply in QUESTIONS
