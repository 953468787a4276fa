"""A class that waits for the local model."""

from datetime import timedelta

import pytest
from django.utils import timezone

from cdp.connections.models import LocalOffer
from cdp.connections.sharing import worker_name
from cdp.local import opening
from proctor import conversations, places
from proctor.engine import answering, late_scoring
from proctor.models import Turn
from proctor.pinning import current_setup, pin_bot


@pytest.fixture
def bot(item, model, local_model, settings):
    settings.TURN_SECONDS = 20
    settings.LOCAL_TURN_SECONDS = 80
    LocalOffer.objects.update(holder=worker_name(), held_until=timezone.now() + timedelta(minutes=5))
    return pin_bot(item, *current_setup(item), [local_model, local_model])


def send(bot, token="one"):
    return conversations.say(places.start(bot, None, token=token, answer="7"), 1, "I divided")


@pytest.mark.parametrize(
    ("seconds", "has_begun", "has_holder", "error"),
    [
        (60, False, True, ""),
        (60, False, False, "No worker answered in time."),
        (100, False, True, "The local model was too busy."),
        (100, True, True, ""),
        (200, True, True, "The local model was too busy."),
    ],
)
def test_a_turn_waits_longer_only_while_a_worker_holds_the_model(bot, seconds, has_begun, has_holder, error):
    send(bot)
    now = timezone.now()
    Turn.objects.update(created_at=now - timedelta(seconds=seconds), claimed_at=now if has_begun else None)
    if not has_holder:
        LocalOffer.objects.update(held_until=now)

    assert conversations.give_up_if_overdue(Turn.objects.get()) == bool(error)
    assert Turn.objects.get().error == error


def test_only_the_earliest_few_of_a_class_are_begun(bot, monkeypatch):
    turns = [send(bot, f"student-{number}") for number in range(10)]
    monkeypatch.setattr(opening, "is_open", lambda name: True)
    # Nothing gives up its seat.
    seats = type(answering._local_turns)(answering.LOCAL_TURNS_AT_ONCE, None)
    monkeypatch.setattr(seats, "_work_and_leave", lambda turn_id: None)
    monkeypatch.setattr(answering, "_local_turns", seats)

    answering.sweep()
    assert seats.record_ids == [turn.pk for turn in turns[:6]]


def test_only_the_holder_scores_late_a_turn_that_the_local_model_reads_for_distress(bot, monkeypatch):
    turn = send(bot)
    Turn.objects.update(answered_at=timezone.now(), rescore_at=timezone.now())
    begun = []
    monkeypatch.setattr(late_scoring._turns, "start", lambda turn_id, group: begun.append(turn_id))
    monkeypatch.setattr(opening, "is_open", lambda name: True)

    LocalOffer.objects.update(holder="another")
    late_scoring.sweep()
    assert begun == []

    LocalOffer.objects.update(holder=worker_name())
    late_scoring.sweep()
    assert begun == [turn.pk]
