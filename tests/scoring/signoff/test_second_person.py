"""A workspace in which nobody approves their own work."""

import pytest
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.refusal import Refusal
from criteria.versions import restore, save_version
from items.editing import save_item
from items.models import Item
from proctor.links import make_link
from proctor.models import Link
from scoring.signoff.approval import approve
from tests.factories import CRITERIA, fill, run_now
from tests.scoring import steps
from tests.scoring.steps import text_of
from tests.walks.forms import open_form


@pytest.fixture
def item(item, client, owner):
    """The owner's item, in a workspace that has switched the rule on."""
    settings = reverse("workspace_settings", args=[item.workspace_id])
    open_form(client, settings, "Save", needs_second_person="on").send(client)
    Item.objects.update(created_by=owner)
    fill(item, 2)
    return Item.objects.get()


@pytest.fixture
def may_approve(item, model):
    def attempt(person):
        try:
            return bool(approve(run_now(Item.objects.get(), model), reason="For a pilot", by=person))
        except Refusal as refusal:
            if refusal.code != "needs_second_person":
                raise
            return False

    return attempt


def edit(item, by, **fields):
    save_item(item, edition=Item.objects.get().edition, figure=None, by=by, **fields)


def reword(item, by):
    save_version(item, criteria=CRITERIA, guidance="Be strict.", edition=item.versions.count(), by=by)


def test_the_writer_is_refused_and_the_report_names_both(may_approve, client, owner, colleague, item):
    assert not may_approve(owner)
    assert may_approve(colleague)

    report = text_of(client, "report", item.approvals.get().pk)
    assert "<dt>Written by</dt><dd>Owner</dd><dt>Approved by</dt><dd>Colleague," in report
    assert "A second person" in report


def test_editing_the_problem_makes_one_a_writer(may_approve, client, owner, colleague, item):
    edit(item, colleague, problem="How many rides fit in 38 credits?")
    assert not may_approve(colleague) and not may_approve(owner)
    assert "nobody here can approve it" in text_of(client, "approval", item.pk)


def test_editing_the_title_does_not(may_approve, colleague, item):
    edit(item, colleague, title="Fairground rides")
    assert may_approve(colleague)


def test_two_people_can_take_turns(may_approve, owner, colleague, item):
    edit(item, owner, answer="Seven")
    assert may_approve(colleague)

    reword(item, colleague)
    assert not may_approve(colleague)
    assert may_approve(owner)


def test_restoring_a_version_does_not_hide_who_wrote_it(may_approve, owner, colleague, item):
    assert may_approve(colleague)
    edit(item, colleague, answer="Seven")
    reword(item, colleague)
    restore(item.versions.get(number=1), by=colleague)
    assert not may_approve(owner)


def test_with_the_rule_off_one_approves_ones_own_and_the_report_claims_no_more(may_approve, client, owner):
    Workspace.objects.update(needs_second_person=False)
    assert may_approve(owner)
    assert "A second person" not in text_of(client, "report", Item.objects.get().approvals.get().pk)


def test_no_link_leads_to_unapproved_criteria(may_approve, owner, colleague, item):
    def link(**options):
        return make_link(item, days=1, most_turns=4, most_conversations=1, name="7B", by=owner, **options)

    with pytest.raises(Refusal, match="only approved criteria"):
        link()
    assert may_approve(colleague)
    reword(item, owner)
    with pytest.raises(Refusal, match="only approved criteria"):
        link(use_draft=True)

    assert link().bot.version.number == 1
    assert Link.objects.count() == 1


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_pages_say_whom_a_confirmed_item_waits_for(client, client_of, colleague, workspace, item, model):
    fill(item, 30, start=2)
    steps.add_sealed(item)
    run_now(item, model)
    assert "notice error" not in steps.confirm(client, item).text
    assert steps.stage(item) == "confirmed"
    second = client_of(colleague)
    approval = reverse("approval", args=[item.pk])
    mine = workspace.get_absolute_url() + "?state=to_approve"

    assert "Next: Ask Colleague to approve" in text_of(client, "item", item.pk)
    assert "Waits for Colleague" in text_of(client, "workspace", workspace.pk)
    assert "No item matches" in client.get(mine).text
    assert open_form(client, approval, "Approve") is None
    assert "so Colleague must approve it" in steps.approve(client, item).text

    assert "Next: Approve" in text_of(second, "item", item.pk)
    assert "Waits for your approval" in second.get(mine).text
    open_form(second, approval, "Approve").send(second)
    assert steps.stage(item) == "approved"
