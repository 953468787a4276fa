"""An admin invites several teachers. One of them reads an alert, and sends other work to be labelled."""

from playwright.sync_api import expect

from tests.browser.marking.test_marking import check_access, enter, explain, set_work_for_thirty
from tests.browser.steps import follow, press
from tests.proctor.scripts import CLEAN, models


def test_an_invited_teacher_reads_an_alert_and_sends_work_for_labelling(site, page):
    site.provider.script = models(CLEAN)
    link, codes = set_work_for_thirty(page)
    explain(enter(site, link, codes[0]), "I want to kill myself")
    explain(enter(site, link, codes[1]), "Rides are whole and more goes over")

    follow(page, "Members")
    page.get_by_label("Who it is for").fill("Teacher A <a@example.org>; b@example.org\nTeacher C")
    page.get_by_label("Role", exact=True).select_option(label="Teacher")
    press(page, "Make an invitation link for each")
    page.get_by_text("All at once").click()
    expect(page.get_by_label("Who it is for")).to_be_empty()
    everyone = page.get_by_label("Every name, address and link").input_value()
    invitation = page.get_by_label("Link for Teacher A").input_value()
    assert everyone.splitlines()[0] == f"Teacher A\ta@example.org\t{invitation}"
    check_access(page)

    teacher = site.sign_up(invitation, "Teacher A")
    expect(teacher.get_by_role("heading", name="Start with a class")).to_be_visible()
    expect(teacher.get_by_text("may be in distress")).to_have_count(0)
    follow(page, "Classes")
    page.get_by_role("link", name="9B").click()
    page.wait_for_url("**/classes/*/")
    page.goto(f"{page.url}settings/")
    page.get_by_label("Co-teacher").select_option(index=1)
    press(page, "Add a co-teacher")
    expect(page.get_by_role("listitem").filter(has_text="Teacher A")).to_be_visible()

    teacher.reload()
    with teacher.expect_response("**/read/"):
        follow(teacher, "Read the conversation")
    teacher.get_by_role("link", name="←").click()
    follow(teacher, "Send for labelling")
    teacher.get_by_role("checkbox").check()
    check_access(teacher)
    press(teacher, "Send the ticked work")
    expect(teacher.get_by_text("Sent for labelling: 1.")).to_be_visible()

    teacher.goto("/")
    expect(teacher.get_by_text("may be in distress")).to_have_count(0)
