from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from cdp.classes.models import Assignment
from cdp.classes.pupils import add_pupils
from cdp.connections.models import Connection
from items.editing import archive_item
from tests.classes.factories import approved_item, assign, do_work, make_class
from tests.factories import CRITERIA, make_item
from tests.scoring.signoff.test_standing import edit_problem


def test_each_item_is_set_as_it_was_approved(assignment, items):
    first, second = assignment.set_items.all()
    assert [first.link.bot.item, second.link.bot.item] == items
    assert first.link.is_for_class and first.link.bot.tested_in == items[0].approvals.get().run

    work = do_work(assignment.school_class.pupils.first(), first, ("Whole", None), ("Over", [True, True]))
    assert work.conversation.outcome == "complete" and not work.conversation.code


def in_a_month(time="17:00"):
    return f"{timezone.now() + timedelta(days=30):%Y-%m-%d}T{time}"


def test_work_is_set_once_in_order_and_closes_on_the_teachers_clock(client_of, teacher, school_class, items):
    client = client_of(teacher)
    sent = {"item": [items[1].pk, items[0].pk], "closes_at": in_a_month(), "time_zone": "Asia/Tokyo"}
    for _ in range(2):
        page = client.post(reverse("new_assignment", args=[school_class.pk]), sent, follow=True)

    assignment = school_class.assignments.get()
    assert assignment.pupils_url in page.text and "17:00" in page.text
    assert [each.link.bot.item for each in assignment.set_items.all()] == items[::-1]
    assert {each.link.expires_at.hour for each in assignment.set_items.all()} == {8}


def test_a_teacher_reads_approved_items_and_nothing_else(client_of, teacher, school_class, items, workspace):
    draft = make_item(workspace, title="A draft")
    edit_problem(items[1], "A secret rewording")
    client, url = client_of(teacher), reverse("new_assignment", args=[school_class.pk])

    page = client.get(url).text
    assert "39 credits" in page and CRITERIA[0] in page and "Needs approving again" in page
    assert "A draft" not in page and "secret" not in page and "take 0" not in page
    assert "More rides" not in client.get(url, {"q": "39 CREDITS"}, headers={"HX-Request": "true"}).text

    for item in (draft, items[1]):
        sent = {
            "item": [items[0].pk, item.pk],
            "closes_at": in_a_month(),
            "time_zone": "UTC",
            "title": "Mine",
        }
        page = client.post(url, sent).text
        assert "approved" in page and 'value="Mine"' in page and "A draft" not in page
    assert not school_class.assignments.exists()


def test_closing_and_reopening_reach_the_links_and_withdraw_feedback(client_of, teacher, assignment):
    client, url = client_of(teacher), reverse("assignment_settings", args=[assignment.pk])
    opened_on = client.get(url).context["form"]["opened_on"].value()
    client.post(reverse("close_assignment", args=[assignment.pk]))
    assert not any(each.link.is_open for each in assignment.set_items.all())
    Assignment.objects.update(feedback_released_at=timezone.now())

    sent = {"closes_at": in_a_month(), "time_zone": "UTC"}
    assert "changed while you were editing" in client.post(url, sent | {"opened_on": opened_on}).text
    assert "has passed" in client.post(url, sent | {"closes_at": "2020-01-01T09:00"}).text
    assert "It is open" in client.post(url, sent, follow=True).text
    assert all(each.link.is_open for each in assignment.set_items.all())
    assert Assignment.objects.get().feedback_released_at is None


def test_the_teacher_is_told_what_has_happened_to_an_item(client_of, teacher, assignment, items):
    def page():
        return client_of(teacher).get(reverse("assignment_settings", args=[assignment.pk])).text

    assert "notice warning" not in page()
    edit_problem(items[0], "Another problem")
    archive_item(items[1], by=None)
    assert "approval has gone out of date" in page() and "has been archived" in page()
    Connection.objects.update(model_names=["another"])
    assert "Conversations go unscored" in page()


def test_a_teachers_pages_take_no_more_queries_as_the_class_grows(
    client_of, teacher, assignment, items, model, owner
):
    school_class, client = assignment.school_class, client_of(teacher)
    urls = [reverse(name, args=[school_class.pk]) for name in ("class", "class_pupils", "new_assignment")]
    urls.append(reverse("classes", args=[school_class.workspace_id]))

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {client.get(url).status_code for url in urls} == {200}
        return len(captured)

    before = queries()
    add_pupils(school_class, "20", by=teacher)
    make_class(school_class.workspace, teacher, name="9C")
    assign(school_class, [*items, approved_item(school_class.workspace, model, owner)])
    assert queries() == before
