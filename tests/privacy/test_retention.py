import re
from datetime import timedelta

import pytest
from axes.models import AccessLog
from django.contrib.sessions.models import Session
from django.template.defaultfilters import date
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.joining import create_workspace
from cdp.jobs.chores import do_chores
from cdp.jobs.control import progress_of, resume
from cdp.jobs.models import Job, UnitState
from cdp.privacy import retention
from datasets.models import Origin, Response
from proctor.collecting import send_to_queue
from proctor.links import make_link
from proctor.models import Conversation
from scoring.runs import start_run
from tests.factories import add, do_jobs, fill, make_item, run_now
from tests.privacy.erasing import everything_stored
from tests.proctor.steps import read


def ago(days):
    return timezone.now() - timedelta(days=days)


def link_to(item):
    owner = item.workspace.memberships.get().user
    return make_link(item, days=1, most_turns=4, most_conversations=9, name="7B", by=owner)


@pytest.fixture
def link(item):
    return link_to(item)


def talked(link, text, days_ago, **fields):
    conversation = link.conversations.create(
        bot=link.bot, initial_answer="7", active_at=ago(days_ago), **fields
    )
    conversation.turns.create(number=1, text=text, answered_at=ago(days_ago))
    return conversation


def labelled(conversation):
    send_to_queue(conversation.bot.item, Conversation.objects.filter(pk=conversation.pk), by=None)
    Response.objects.filter(lineage=conversation.lineage).update(label="correct")


def foresee(client, workspace, **period):
    """The page's words, and what its form would send."""
    page = client.get(reverse("retention", args=[workspace.pk]), period).text
    sent = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page))
    return " ".join(page.split()), (reverse("set_retention", args=[workspace.pk]), sent)


def set_period(client, workspace, **period):
    client.post(*foresee(client, workspace, **period)[1])


def test_nothing_is_erased_until_an_admin_confirms_a_period(client, workspace, link):
    talked(link, "ancient words", 3000)
    foresee(client, workspace, days=30)
    client.post(reverse("set_retention", args=[workspace.pk]), {"days": 30})
    do_chores()

    assert "ancient words" in everything_stored()
    assert (
        "kept until an admin erases it" in client.get(reverse("workspace_settings", args=[workspace.pk])).text
    )


def test_a_period_erases_what_its_page_foretold_from_every_copy(
    client, workspace, item, link, model, monkeypatch
):
    monkeypatch.setattr(retention, "ERASED_AT_ONCE", 1)
    labelled(talked(link, "stale words", 31))
    talked(link, "stale too", 40, code="stale code")
    labelled(talked(link, "recent words", 29))
    fill(item, 1)
    run_now(item, model)

    page, form = foresee(client, workspace, days=30)
    assert "2 conversations, with" in page
    assert "1 response from conversations, copies included: 1 labelled, and 0 sealed" in page
    client.post(*form)
    assert "Waiting to be erased: 2 conversations" in foresee(client, workspace, days=30)[0]
    do_chores()

    assert not re.search("stale (words|too|code)", everything_stored())
    assert Conversation.objects.get(erased=False).turns.get().text == "recent words"
    assert Response.objects.filter(erased=True).count() == 1
    assert "after 30 days" in Client().get(link.get_absolute_url()).text


def test_a_period_spares_trials_and_other_workspaces(client, owner, workspace, link):
    talked(link_to(make_item(create_workspace(name="Other", admin=owner))), "their words", 99)
    Conversation.objects.create(bot=link.bot, initial_answer="my trial", active_at=ago(99))
    set_period(client, workspace, days=1)
    do_chores()

    assert not Conversation.objects.filter(erased=True).exists()


def test_an_alert_is_kept_until_14_days_after_it_is_first_read(client, workspace, link, monkeypatch):
    conversation = talked(link, "worrying words", 99, flag="distress")
    assert "1 of that age now" in foresee(client, workspace, days=30)[0]
    set_period(client, workspace, days=30)
    do_chores()

    page = read(client, conversation).text
    assert (
        "worrying words" in page
        and f"will erase this on {date(timezone.localtime(ago(-14)), 'j F Y')}" in page
    )

    day_13 = ago(-13)
    day_15 = ago(-15)
    monkeypatch.setattr(timezone, "now", lambda: day_13)
    do_chores()
    assert "worrying words" in read(client, conversation).text

    monkeypatch.setattr(timezone, "now", lambda: day_15)
    do_chores()
    assert "worrying words" not in everything_stored()


@pytest.mark.parametrize(
    ("choice", "erased"), [({}, {"conversation"}), ({"covers_imports": "on"}, {"conversation", "imported"})]
)
def test_imported_responses_go_only_if_the_admin_chose_so(client, workspace, item, choice, erased):
    for origin in Origin.values:
        add(item, f"Old and {origin}", "correct", origin=origin)
    Response.objects.update(created_at=ago(31))
    add(item, "Imported today", "correct", origin=Origin.IMPORTED)
    set_period(client, workspace, days=30, **choice)
    do_chores()

    assert sorted(Response.objects.filter(erased=True).values_list("origin", flat=True)) == sorted(erased)


def test_a_period_is_refused_if_more_would_go_than_the_page_said(client, workspace, link):
    _, form = foresee(client, workspace, days=30)
    talked(link, "unforeseen words", 31)

    assert "has changed" in client.post(*form, follow=True).text
    do_chores()
    assert "unforeseen words" in everything_stored()


def test_removing_the_period_stops_the_erasing(client, workspace, link):
    talked(link, "reprieved words", 31)
    set_period(client, workspace, days=30)
    client.post(reverse("remove_retention", args=[workspace.pk]))
    do_chores()

    assert "reprieved words" in everything_stored()


def test_text_that_a_job_is_using_waits_for_it_and_holds_up_no_other_item(
    client, workspace, item, link, model
):
    labelled(talked(link, "busy words", 31))
    talked(link_to(make_item(workspace, title="Another")), "idle words", 31)
    start_run(item, model, by=None)
    set_period(client, workspace, days=30)
    do_chores()
    assert "busy words" in everything_stored() and "idle words" not in everything_stored()

    do_jobs("scoring")
    do_chores()
    assert "busy words" not in everything_stored()


def test_an_old_jobs_done_units_are_cleared_and_it_still_counts_and_resumes(item, model):
    fill(item, 2)
    job = run_now(item, model).job
    job.units.filter(pk=job.units.last().pk).update(state=UnitState.FAILED)
    before = progress_of(job)
    do_chores()
    assert job.units.count() == 6

    Job.objects.update(created_at=ago(8))
    do_chores()
    do_chores()
    job.refresh_from_db()
    assert job.units.count() == 1 and progress_of(job) == before

    resume(job, by=None)
    do_jobs("scoring")
    job.refresh_from_db()
    assert job.is_done and progress_of(job).done == 6


def test_expired_sessions_and_old_sign_ins_are_cleared(client, workspace):
    Session.objects.create(session_key="expired", expire_date=ago(1))
    AccessLog.objects.create(username="old")
    AccessLog.objects.update(attempt_time=ago(91))
    AccessLog.objects.create(username="recent")
    do_chores()

    assert Session.objects.get().pk == client.session.session_key
    assert [log.username for log in AccessLog.objects.all()] == ["recent"]
