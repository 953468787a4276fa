"""Erasing a pupil or a class, by hand or for its age."""

from datetime import timedelta

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.classes.homework import start_work, take_turn
from cdp.classes.models import Assignment, Pupil, SchoolClass
from cdp.privacy import retention
from cdp.transfer.bundle_export import export_bundle
from proctor.collecting import queue_for_labelling
from proctor.models import Conversation
from tests.classes.factories import approved_item, assign, do_work, make_class

LONG_AGO = timezone.now() - timedelta(days=40)


def is_stored(text):
    return any(text in str(list(model._base_manager.values_list())) for model in apps.get_models())


@pytest.fixture
def school_class(workspace, teacher, model, owner, monkeypatch):
    """Ada's work has been sent for labelling, and Bram has mentioned her."""
    monkeypatch.setattr(retention, "PAUSE_SECONDS", 0)
    item, school_class = approved_item(workspace, model, owner), make_class(workspace, teacher)
    set_item = assign(school_class, [item]).set_items.get()
    ada, bram, _ = school_class.pupils.all()
    do_work(ada, set_item, ("A zebra idea", [True, True]))
    queue_for_labelling(item, Conversation.with_classes.all(), asked_by=teacher)
    take_turn(start_work(bram, set_item, "7"), 1, "Quill and Varga drew a walrus")
    return school_class


def erase(client, url):
    return client.post(url, {"foreseen": client.get(url).context["records"].key}, follow=True)


def test_a_pupil_is_erased_whole_after_an_admin_has_seen_what_goes(client, client_of, teacher, school_class):
    ada = school_class.pupils.first()
    url = reverse("erase_pupil", args=[ada.pk])
    assert client_of(teacher).get(url).status_code == client_of(teacher).post(url).status_code == 403
    assert "1 response sent for labelling" in client.get(url).text
    client.post(url, {"foreseen": "something else"})
    assert is_stored("zebra") and is_stored(ada.code)

    assert "The pupil is erased" in erase(client, url).text
    assert not any(map(is_stored, ("zebra", "Quill", ada.code)))
    assert is_stored("walrus") and school_class.pupils.first().work.get().typed_names == ["", "Varga"]


def test_a_class_is_erased_whole(client, school_class):
    assert "The class is erased" in erase(client, reverse("erase_class", args=[school_class.pk])).text
    assert not any(map(is_stored, ("zebra", "walrus", "Quill", "Varga", "Homework")))
    assert not any(each.link.is_open for each in Conversation.with_classes.all())


def test_retention_erases_typed_names_then_removed_pupils_then_the_unused_class(
    client, workspace, school_class
):
    Workspace.objects.update(retention_days=30)
    assert "retention period erases the class" in client.get(school_class.get_absolute_url()).text
    SchoolClass.objects.update(created_at=LONG_AGO)
    Pupil.objects.update(created_at=LONG_AGO)
    Pupil.objects.filter(name="Cleo Varga").update(removed_at=LONG_AGO)
    Conversation.with_classes.update(active_at=LONG_AGO)
    retention.erase_overdue()
    assert not is_stored("Varga") and not is_stored("walrus") and is_stored("Ada Quill")

    Assignment.objects.update(closes_at=LONG_AGO)
    forecast = retention.Overdue(workspace, 30, covers_imports=False).forecast()
    assert (forecast.classes, forecast.pupils) == (1, 2)
    retention.erase_overdue()
    assert not is_stored("Quill") and not SchoolClass.objects.exists()


def test_retention_keeps_a_class_while_one_of_its_alerts_is_unread(school_class):
    Workspace.objects.update(retention_days=30)
    SchoolClass.objects.update(created_at=LONG_AGO)
    Pupil.objects.update(created_at=LONG_AGO)
    Assignment.objects.update(closes_at=LONG_AGO)
    Conversation.with_classes.update(active_at=LONG_AGO, flag="distress")
    retention.erase_overdue()
    assert school_class.pupils.count() == 3


def test_a_bundle_holds_nothing_of_a_class(school_class):
    item = school_class.workspace.items.get()
    bundle = export_bundle(item)[0].decode()
    assert "zebra" in bundle
    assert not [
        each for each in ("Quill", "Varga", "walrus", school_class.pupils.first().code) if each in bundle
    ]
