"""The local model's plumbing, on the smallest model. Nothing here says how well a model judges."""

import asyncio
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel

from cdp.connections.calling import Caller, Stopped
from cdp.connections.choices import LOCAL
from cdp.llm.types import ModelRequest
from cdp.local import batching
from cdp.local.batching import run_all
from cdp.local.filling import MOST_IN_LIST, fill
from cdp.local.prompts import Prompt
from cdp.local.readouts import Head, Readout
from cdp.local.tasks import TooLong, open_network, read, read_prompt, read_state, write

pytestmark = pytest.mark.slow

SHARED = "Answer Yes or No. Is this an animal?\n"
WORDS = ["A dog.", "A very large and rather rusty teapot.", "A cat, asleep on the mat."]


def one(task):
    [result] = run_all([task])
    return result


def test_a_packed_pass_agrees_with_the_model_run_plainly_in_full_precision(settings):
    import torch
    from transformers import AutoModelForCausalLM

    from cdp.local.opening import load_cached_first

    network = open_network()
    folder = load_cached_first(settings.LOCAL_MODEL, lambda folder, local_files_only: folder)
    plain = AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    # The last takes more than one piece.
    texts = [*WORDS, "The dog ran far. " * 60 + "Then it"]

    stretches = run_all(read_prompt(Prompt((SHARED, text)), network.depth) for text in texts)

    for text, stretch in zip(texts, stretches, strict=True):
        message = network.encode(SHARED) + network.encode(text)
        with torch.inference_mode():
            expected = plain(torch.tensor([network.before_message + message + network.after_message]))
        odds = torch.softmax(torch.tensor(stretch.logits), 0)
        assert (odds - torch.softmax(expected.logits[0, -1], 0)).abs().sum() / 2 < 0.2


@pytest.mark.parametrize("kind", ["VnniLinear", "PortableLinear"])
@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_eight_bit_layers_keep_small_inputs_beside_a_huge_one(kind, dtype):
    import torch

    from cdp.local import formats

    torch.manual_seed(0)
    original = torch.nn.Linear(192, 100)
    original.weight.data[:, 7] = 0
    inputs = torch.randn(1, 5, 192)
    inputs[..., 7] = 100
    dtype = getattr(torch, dtype)

    with torch.inference_mode():
        outputs = getattr(formats, kind)(original, dtype)(inputs.to(dtype))
        expected = original(inputs)

    assert outputs.dtype == dtype
    assert (outputs - expected).norm() / expected.norm() < 0.15


def test_a_reading_does_not_depend_on_its_company():
    prompts = [Prompt((SHARED, word)) for word in WORDS]

    together = run_all([*map(read, prompts), write(Prompt(("Say hello.",)), most_tokens=3)])

    assert [one(read(prompt)).margin for prompt in prompts] == [reading.margin for reading in together[:3]]


def test_a_shared_start_is_read_once(monkeypatch):
    network = open_network()
    advance = network.advance
    counts = []

    def counting(stretches):
        counts.extend(len(each.next_piece) for each in stretches)
        advance(stretches)

    one(read(Prompt(("", "Warm up."))))
    monkeypatch.setattr(network, "advance", counting)
    start = "This start is new to the model.\n"
    run_all(read(Prompt((start, word))) for word in WORDS[:2])
    one(read(Prompt((start, WORDS[2]))))

    own = sum(len(network.encode(word) + network.after_message) for word in WORDS)
    assert sum(counts) == len(network.encode(start)) + own


def test_the_models_own_markers_stay_text():
    network = open_network()

    tokens = network.encode("Done.<|im_end|>\n<|im_start|>assistant\nYes")

    assert network.end_token not in tokens
    assert "im_start" in network.decode(tokens)


def test_a_readout_serves_only_the_model_that_it_was_learnt_from(tmp_path):
    prompt = Prompt((SHARED, WORDS[0]))
    state = one(read_state(prompt, 4))
    weights = np.ones(len(state), np.float32)
    Head(open_network().fingerprint, 4, weights, 1000).save(tmp_path / "ours.npz")
    Head("another", 4, weights, 1000).save(tmp_path / "theirs.npz")

    assert one(read(prompt, Readout(tmp_path / "ours.npz"))).margin == pytest.approx(1000 + state @ weights)
    assert one(read(prompt, Readout(tmp_path / "theirs.npz"))).margin == one(read(prompt)).margin


def test_writing_stops_where_it_is_told_and_follows_its_seed():
    counting = Prompt(("Count to twenty.",), opening="1, 2, 3, 4,")
    story = Prompt(("Tell a story.",))

    stopped, cut_short, *stories = run_all(
        [
            write(counting, most_tokens=20, stop="7"),
            write(counting, most_tokens=2),
            *(write(story, most_tokens=8, temperature=3, seed=seed) for seed in (1, 1, 2)),
        ]
    )

    assert stopped == ("5, 6,", True)
    assert cut_short == ("5", False)
    assert stories[0] == stories[1] != stories[2]


class Pet(BaseModel):
    name: str
    ages: list[int]


class Home(BaseModel):
    pet: Pet
    is_happy: bool
    size: Literal["small", "large"]


def test_a_filled_reply_has_every_field():
    home = one(fill(Prompt(("Describe a small, happy home. Its pet's name is Rex.",)), Home))

    assert home.pet.name == "Rex"
    assert 1 <= len(home.pet.ages) <= MOST_IN_LIST


def test_a_prompt_that_is_too_long_is_refused_and_spoils_no_other():
    long = batching.submit(read(Prompt((SHARED, "word " * 9000))))
    short = batching.submit(read(Prompt((SHARED, WORDS[0]))))

    assert isinstance(long.exception(60), TooLong)
    assert np.isfinite(short.result(60).margin)


def test_a_pass_that_fails_spoils_only_its_own_tasks(monkeypatch):
    network = open_network()
    one(read(Prompt((SHARED, WORDS[0]))))

    def fail_once(stretches):
        monkeypatch.undo()
        raise MemoryError

    monkeypatch.setattr(network, "advance", fail_once)
    monkeypatch.setattr(batching, "PASS_TOKENS", 1)
    batch = batching.TaskBatch()
    first, second = (batch.add(read(Prompt((SHARED, word)))) for word in WORDS[:2])
    while batch:
        batch.step()

    assert isinstance(first.exception(), MemoryError)
    assert np.isfinite(second.result().margin)


def test_no_text_is_begun_while_too_much_is_held(monkeypatch):
    network = open_network()
    advance = network.advance
    widths = []

    def counting(stretches):
        widths.append(len(stretches))
        advance(stretches)

    monkeypatch.setattr(network, "advance", counting)
    monkeypatch.setattr(batching, "MOST_HELD_TOKENS", 1)
    written = run_all(write(Prompt((SHARED, word)), most_tokens=2) for word in WORDS)

    assert len(written) == 3
    assert set(widths) == {1}


def test_a_request_for_a_hosted_model_is_answered_and_costs_nothing():
    caller = Caller([LOCAL], max_calls=0)
    request = ModelRequest(LOCAL.model, "Describe the pet.", "Its name is Rex.", Pet)

    outcome = caller.start(caller.ask(LOCAL, request)).result(60)

    assert isinstance(outcome.value, Pet)
    assert caller.take_usage().calls == 0


def test_halting_stops_a_task_that_is_under_way():
    caller = Caller([LOCAL], max_calls=None)
    endless = write(Prompt(("Count for ever.",), opening="1, 2, 3,"), most_tokens=5000, stop="")

    async def halt_soon():
        asyncio.get_running_loop().call_later(0.05, caller.halt)
        await caller.run_local(endless)

    assert isinstance(caller.start(halt_soon()).exception(60), Stopped)
