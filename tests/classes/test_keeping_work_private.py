"""A creator gets class work only when it is sent for labelling or drawn at random, and never a name."""

import re

import pytest
from django.contrib import admin
from django.http import Http404
from django.urls import get_resolver, reverse

from cdp.classes.models import Pupil
from cdp.classes.sending import send_for_labelling
from cdp.privacy.retention import Overdue
from cdp.refusal import Refusal
from datasets.models import Response
from proctor import alerts
from proctor.collecting import send_to_queue
from proctor.conversations import raise_flag
from proctor.engine.rescoring import start_rescoring
from proctor.lab.real_cases import add_real_cases
from proctor.models import Conversation
from proctor.monitoring.sampling import draw_now
from proctor.reasons import explain_turn
from tests.api.calling import caller_for
from tests.classes.factories import do_work, make_class
from tests.conftest import make_user
from tests.proctor.monitoring.steps import label
from tests.visits import patterns, takes_only_posts

FINISHED, ALARMING, UNSCORED = "Finished quokka", "Numbat: I want to kill myself", "Unscored wombat"
OF_THE_CLASS = ["Quill", "Tolley", "Varga", "Ninth set", "A class", "Homework"]


@pytest.fixture
def school_class(workspace, teacher):
    return make_class(workspace, teacher, name="Ninth set")


@pytest.fixture
def work(assignment, school_class):
    turns = [[(FINISHED, [True, True])], [(ALARMING, [False, False])], [(UNSCORED, None)] * 4]
    set_item = assignment.set_items.first()
    return [do_work(pupil, set_item, *own) for pupil, own in zip(Pupil.objects.all(), turns, strict=True)]


@pytest.fixture
def creator_reads(client_of, colleague, workspace, items, assignment, work):
    """Everything on the pages, exports and API lists of the workspace and the item."""
    client, api = client_of(colleague), caller_for(colleague)
    ids = {"workspace_id": workspace.pk, "item_id": items[0].pk}

    def read():
        urls = [
            reverse(pattern.name, kwargs={key: ids[key] for key in needed})
            for pattern in patterns(get_resolver())
            if (needed := set(pattern.pattern.converters))
            and needed <= ids.keys()
            and not takes_only_posts(pattern)
        ]
        replies = [client.get(url, {"show": "all"}, follow=True) for url in urls]
        replies += [api.get(f"/items/{items[0].pk}/{name}") for name in ("conversations", "responses")]
        assert all(reply.status_code < 500 for reply in replies)
        return " ".join(reply.getvalue().decode(errors="ignore") for reply in replies)

    return read


def assert_names_nobody(text, work):
    tokens = [token for each in work for token in (each.conversation.token, each.set_item.link.token)]
    secrets = [*OF_THE_CLASS, *tokens, *(each.pupil.code for each in work)]
    assert [secret for secret in secrets if secret in text] == []
    assert not re.findall(r'"/(?:conversations|turns|work|pupils|classes|assignments)/\d+', text)


def test_no_page_of_a_creator_shows_class_work(creator_reads, work):
    text = creator_reads()
    assert_names_nobody(text, work)
    assert not [words for words in (FINISHED, "Numbat", UNSCORED, "may be in distress") if words in text]


def test_a_creator_gets_the_words_that_are_sent_and_no_more(
    creator_reads, work, assignment, client_of, teacher
):
    client = client_of(teacher)
    page = client.get(reverse("choose_for_labelling", args=[assignment.pk])).text
    assert FINISHED in page and UNSCORED in page and "Numbat" not in page

    ticked = {"work": [work[0].pk, work[1].pk]}
    for told in ("Sent for labelling: 1.", "Nothing was sent"):
        url = reverse("send_for_labelling", args=[assignment.pk])
        assert told in client.post(url, ticked, follow=True).text

    text = creator_reads()
    assert_names_nobody(text, work)
    assert FINISHED in text and "Numbat" not in text and UNSCORED not in text
    assert Response.objects.get(lineage=work[0].conversation.lineage).label == ""


def test_the_live_sample_draws_class_work_and_leads_no_further(creator_reads, work, items, owner):
    sample = draw_now(items[0], by=owner)
    assert sample.size == 1
    label(sample, owner)

    text = creator_reads()
    assert_names_nobody(text, work)
    assert FINISHED in text and "Numbat" not in text


def test_a_creators_actions_pass_over_class_work(work, items, workspace, colleague):
    assert add_real_cases(workspace, drafts=False, by=colleague) == 0
    with pytest.raises(Refusal, match="No conversation is waiting"):
        start_rescoring(items[0], by=colleague)
    with pytest.raises(Refusal, match="Nothing was sent"):
        send_to_queue(items[0], Conversation.with_classes.all(), by=colleague)


def test_only_its_teachers_and_admins_act_on_class_work(
    work, assignment, colleague, rater, teacher, second_teacher
):
    flagged, shown = work[1].conversation, {"flag": "distress", "turns": 1}
    for action in (
        lambda by: alerts.mark_read(flagged, by=by, **shown),
        lambda by: alerts.clear_flag(flagged, by=by, **shown),
        lambda by: explain_turn(flagged.turns.get(), by=by),
        lambda by: send_for_labelling(assignment, [work[0].pk], by=by),
    ):
        for stranger in (second_teacher, colleague, rater):
            with pytest.raises(Http404):
                action(stranger)
        action(teacher)


def test_a_flag_withdraws_work_that_was_sent_until_the_teacher_clears_it(work, assignment, teacher):
    send_for_labelling(assignment, [work[0].pk], by=teacher)
    conversation, shown = work[0].conversation, {"flag": "distress", "turns": 1}
    raise_flag(conversation.pk, "distress")
    assert Response.objects.get(lineage=conversation.lineage).archived_at

    alerts.mark_read(conversation, by=teacher, **shown)
    assert alerts.clear_flag(conversation, by=teacher, **shown)
    assert not Response.objects.get(lineage=conversation.lineage).archived_at


def test_class_work_has_no_address_outside_its_class(work, client, owner, colleague, teacher):
    conversation, link = work[1].conversation, work[1].set_item.link
    for name, argument in [
        *((name, conversation.pk) for name in ("conversation", "mark_read", "clear_flag")),
        ("ask_turn_reasons", conversation.turns.get().pk),
        ("close_link", link.pk),
        ("free_places", link.pk),
        ("student_start", link.token),
        ("student_talk", conversation.token),
    ]:
        assert client.post(reverse(name, args=[argument])).status_code in (404, 410), name
    for user in (owner, colleague, teacher):
        assert caller_for(user).get(f"/conversations/{conversation.pk}").status_code == 404


def test_a_site_admin_finds_no_class_work_in_django_admin(work, client_of):
    client = client_of(make_user("operator", is_site_admin=True))
    text = ""
    for model in admin.site._registry:
        base = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        text += client.get(reverse(f"{base}_changelist")).text
        for pk in model._base_manager.values_list("pk", flat=True)[:3]:
            text += client.get(reverse(f"{base}_change", args=[pk])).text
    assert_names_nobody(text, work)
    assert str(work[0].conversation.lineage) not in text and FINISHED not in text


def test_retention_reaches_class_work_and_spares_its_unread_alert(work, workspace):
    forecast = Overdue(workspace, days=0, covers_imports=False).forecast()
    assert (forecast.conversations, forecast.alerts) == (2, 1)
