"""Asking for the local model, and what its holder does then, against a hub on loopback."""

import json
import shutil
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from cdp.connections.choices import LOCAL, ModelChoice, available_models, default_model
from cdp.connections.local_model import holding, switching
from cdp.connections.models import Connection, LocalOffer, ModelRole
from cdp.jobs import control, tasks
from cdp.local import needs, opening
from cdp.local import tasks as local_tasks
from cdp.local.fetching import known_size
from cdp.refusal import Refusal
from tests.local.hub import Hub

LARGE = "HuggingFaceTB/SmolLM3-3B"
GIGABYTE = needs.GIGABYTE


@pytest.fixture
def hub(transactional_db, settings, monkeypatch, tmp_path):
    with Hub(settings.LOCAL_MODEL) as hub:
        hub.stand_in(monkeypatch, tmp_path)
        yield hub


def work():
    """One sweep of a worker, and whatever that begins."""
    holding.sweep()
    if holding._preparing:
        holding._preparing.join()
    return LocalOffer.objects.get()


def press(client, button="use_local_model"):
    return client.post(reverse(button), headers={"HX-Request": "true"})


def panel(client):
    return client.get(reverse("local_model_progress")).text


def install_memory(monkeypatch, size):
    monkeypatch.setattr(needs.os, "sysconf", {"SC_PHYS_PAGES": size // 4096, "SC_PAGE_SIZE": 4096}.get)


def test_the_offer_states_the_download_and_the_memory_and_asks_the_hub_nothing(hub, client, settings):
    settings.LOCAL_MODEL = LARGE
    page = client.get(reverse("connections")).text
    assert "download of 6.2 GB" in page and "4.5 GB of memory" in page
    assert "default for every role" in page
    assert hub.requests == []


def test_a_creator_is_told_whom_to_ask(client_of, colleague, item):
    page = client_of(colleague).get(reverse("generate", args=[item.pk])).text
    assert "ask Owner" in page and reverse("use_local_model") not in page


def test_with_a_connection_only_the_models_page_offers_it(client, item, model):
    assert reverse("use_local_model") not in client.get(reverse("generate", args=[item.pk])).text
    assert "The default models stay as they are" in client.get(reverse("connections")).text


@pytest.mark.slow
def test_a_download_that_is_cut_off_carries_on_by_itself_and_then_takes_every_role(hub, client, settings):
    hub.allowance = 100_000_000
    press(client)
    press(client)
    assert work().bytes_here == 100_000_000
    assert "0.1 GB of 0.3 GB" in panel(client) and "tried again by itself" in panel(client)
    assert LOCAL not in available_models()

    hub.allowance = 10**12
    assert work().is_on and opening.is_open(settings.LOCAL_MODEL)
    assert hub.sent == known_size(settings.LOCAL_MODEL)

    # A connection that comes later takes no role unasked.
    Connection.objects.create(name="Later", provider="compatible", base_url=hub.url, model_names=["m"])
    assert {default_model(role) for role in ModelRole} == {LOCAL}


@pytest.mark.slow
def test_another_name_is_fetched_once_and_a_folder_never(hub, client, settings, model):
    settings.LOCAL_MODEL = "school/own-model"
    press(client)
    assert work().is_on
    assert default_model(ModelRole.SCORER) == model

    hub.requests.clear()
    opening.close(settings.LOCAL_MODEL)
    assert work().is_on and opening.is_open(settings.LOCAL_MODEL)

    LocalOffer.objects.all().delete()
    settings.LOCAL_MODEL = str(hub.folder)
    press(client)
    assert work().is_on
    assert hub.requests == []


@pytest.mark.parametrize(
    ("source", "cause"), [("/no/such/folder", "neither a folder nor"), ("", "be opened")]
)
@pytest.mark.slow
def test_a_setting_that_names_no_model_is_explained(hub, client, settings, tmp_path, source, cause):
    settings.LOCAL_MODEL = source or str(tmp_path)
    press(client)
    assert [work().state for _ in range(holding.MOST_OPENINGS)][-1] == "stopped"
    assert cause in panel(client) and "CDP_LOCAL_MODEL" in panel(client)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"model_type": "granite"}, "its model_type is granite"),
        ({"model_type": "mistral", "sliding_window": 4096}, "it has a sliding window"),
        ({"model_type": "llama", "quantization_config": {"bits": 4}}, "its weights are quantised"),
    ],
)
def test_a_folder_whose_numbers_would_be_wrong_is_refused(hub, client, settings, tmp_path, config, cause):
    (tmp_path / "config.json").write_text(json.dumps(config))
    settings.LOCAL_MODEL = str(tmp_path)
    press(client)
    assert work().state == "stopped"
    assert cause in panel(client)


def test_a_window_that_is_not_used_is_no_obstacle(tmp_path):
    config = {"model_type": "qwen2", "sliding_window": 32768, "use_sliding_window": False}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert needs.require_supported(tmp_path) is None


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub, client, settings, monkeypatch):
    monkeypatch.setattr(needs, "MODEL_TYPES", ("qwen3",))
    settings.LOCAL_MODEL = "school/own-model"
    press(client)
    assert "its model_type is llama" in work().cause
    assert not [path for path in hub.requests if path.endswith(".safetensors")]


def test_a_model_that_opens_long_after_it_was_switched_off_is_closed(hub, settings, monkeypatch):
    monkeypatch.setattr(holding, "_close_at", 0)
    holding.sweep()
    opening._opened[settings.LOCAL_MODEL, None] = "opened late"
    holding.sweep()
    assert not opening.is_open(settings.LOCAL_MODEL)


def test_a_full_disk_stops_it_before_any_download(hub, client, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=GIGABYTE // 10)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    press(client)
    work()
    assert "The download needs 0.8 GB free" in panel(client)
    assert hub.requests == []


def test_a_containers_limit_stops_it_before_any_download(hub, client, settings, monkeypatch, tmp_path):
    settings.LOCAL_MODEL = LARGE
    install_memory(monkeypatch, 64 * GIGABYTE)
    (tmp_path / "memory.max").write_text("4000000000\n")
    monkeypatch.setattr(needs, "MEMORY_LIMITS", [tmp_path / "missing", tmp_path / "memory.max"])
    press(client)
    work()
    assert "its container is allowed 4.0 GB" in panel(client)
    assert hub.requests == []


def test_the_default_model_fits_in_8_gb_and_not_in_4(monkeypatch, tmp_path):
    (tmp_path / "memory.max").write_text("max\n")
    monkeypatch.setattr(needs, "MEMORY_LIMITS", [tmp_path / "memory.max"])
    # Linux and the graphics keep some of it.
    install_memory(monkeypatch, 7 * GIGABYTE)
    needs.require_memory(known_size(LARGE))

    install_memory(monkeypatch, 4 * GIGABYTE)
    with pytest.raises(Refusal, match=r"this computer has 4\.0 GB"):
        needs.require_memory(known_size(LARGE))


def test_a_restored_backup_downloads_nothing_until_somebody_asks(hub, client, local_model):
    assert work().state == "stopped"
    assert "are not on this computer" in panel(client)
    with pytest.raises(Refusal):
        local_tasks.open_network()
    assert hub.requests == []


def test_a_model_that_keeps_killing_its_worker_is_left_alone(hub, client, local_model):
    LocalOffer.objects.update(openings=holding.MOST_OPENINGS)
    work()
    assert "short of memory" in panel(client)


@pytest.mark.slow
def test_work_waits_for_the_model_to_open_and_one_failure_stops_nothing(hub, settings, tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    settings.LOCAL_MODEL = str(folder)
    LocalOffer.objects.create(source=settings.LOCAL_MODEL, state="on")
    assert work().is_on and not holding.may_take([LOCAL.pin])

    folder.rmdir()
    folder.symlink_to(hub.folder)
    assert work().is_on and holding.may_take([LOCAL.pin])


def test_a_cancelled_download_is_never_switched_on(client):
    press(client)
    press(client, "switch_off_local_model")
    switching.switch_on_once_fetched()
    assert available_models() == [ModelChoice()]


def test_switching_off_says_what_stops_and_sends_no_role_to_a_provider(client, item):
    press(client)
    switching.switch_on_once_fetched()
    job = control.create_job("advice", item, [0], choices=[LOCAL])
    Connection.objects.create(name="Later", provider="openai", base_url="http://127.0.0.1", model_names=["m"])
    assert "This stops 1 unfinished job" in panel(client)

    press(client, "switch_off_local_model")
    assert default_model(ModelRole.SCORER) == ModelChoice()
    assert "not switched on" in control.why_not_resumable(job)
    assert holding.may_take(job.pins)


def test_a_worker_leaves_the_holders_lease_and_its_jobs_alone(local_model, item, monkeypatch):
    LocalOffer.objects.update(holder="another", held_until=timezone.now() + timedelta(minutes=5))
    local = control.create_job("advice", item, [0], choices=[LOCAL])
    other = control.create_job("advice", item, [0])
    begun = []
    monkeypatch.setattr(tasks._jobs, "start", lambda job_id, group: begun.append(job_id))

    assert work().holder == "another"
    tasks.sweep()
    assert begun == [other.pk]
    assert holding.was_taken_over(local.pins) and not holding.was_taken_over(other.pins)
