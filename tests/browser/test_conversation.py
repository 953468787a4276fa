import threading

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press, write_item
from tests.factories import scores_by_keyword
from tests.proctor.scripts import CLEAN, SUBTLE_LEAK, models
from tests.provider import hang_up

SCREENS = {"phone": {"width": 375, "height": 667}, "desktop": {"width": 1280, "height": 800}}


def say(page, text):
    page.get_by_label("Your explanation").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".lines .student").last).to_contain_text(text)
    expect(page.locator(".thinking")).to_have_count(0, timeout=60_000)


@pytest.fixture
def link(site, page):
    site.provider.script = models()
    write_item(page)
    follow(page, "Students")
    follow(page, "Links")
    page.get_by_label("Who it is for").fill("Class")
    press(page, "Make the link")
    return page.get_by_label("Link", exact=True).input_value()


@pytest.mark.parametrize("screen", SCREENS)
def test_a_students_conversations(site, page, link, screen):
    student = site.visitor(viewport=SCREENS[screen])

    def begin():
        student.goto(link)
        expect(student.locator("math")).to_be_visible()
        student.get_by_label("Your answer").fill("7")
        with student.expect_navigation():
            press(student, "Continue")

    def has_finished(turns):
        expect(student.get_by_role("status")).to_contain_text("You have finished")
        expect(student.locator(".lines .student")).to_have_count(turns)
        assert student.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen]["width"]

    # Early completion, with a reload while typing and another while ProctorBot thinks.
    begin()
    held = threading.Event()
    site.provider.script = models(scorer=lambda body: held.wait(30) and scores_by_keyword(body))
    student.get_by_label("Your explanation").fill("Rides are whole")
    student.reload()
    press(student, "Send")
    expect(student.locator(".thinking")).to_be_visible()
    student.reload()
    expect(student.locator(".thinking")).to_be_visible()
    held.set()
    say(student, "and one more goes over")
    has_finished(2)

    begin()
    say(student, "I guessed")
    student.go_back()
    with student.expect_navigation():
        press(student, "Carry on with my conversation")
    for number in range(3):
        say(student, f"I guessed, {number}")
    has_finished(3)

    site.provider.script = lambda body: hang_up()
    begin()
    say(student, "Is anyone there?")
    expect(student.locator(".lines .proctor")).to_have_count(2)
    expect(student.get_by_label("Your explanation")).to_be_focused()

    page.get_by_role("link", name="Conversations", exact=True).click()
    expect(page.get_by_text("1 met all criteria · 1 ran out of turns")).to_be_visible()
    expect(page.get_by_role("cell", name="None", exact=True)).to_be_visible()

    site.sql("UPDATE proctor_link SET expires_at = '2000-01-01 00:00:00'")
    student.goto(link)
    expect(student.get_by_text("This link has expired")).to_be_visible()


def test_a_creator_tries_the_item_and_sees_behind_the_scenes(site, page):
    site.provider.script = models(SUBTLE_LEAK)
    write_item(page)
    follow(page, "Students")
    page.get_by_label("Your answer").fill("7")
    with page.expect_navigation():
        press(page, "Continue")
    say(page, "I divided")
    expect(page.locator("#backstage")).to_contain_text(SUBTLE_LEAK)
    expect(page.locator("#backstage")).to_contain_text("Critic: did not pass")
    expect(page.locator("#chat")).to_contain_text(CLEAN)


def begin(student, link, answer):
    student.goto(link)
    student.get_by_label("Your answer").fill(answer)
    with student.expect_navigation():
        press(student, "Continue")


def assert_nothing_shown(student, word):
    expect(student.locator("main .card").first).to_be_visible()
    assert word not in student.content()
    assert word not in str([box.input_value() for box in student.locator("textarea").all()])


def test_back_shows_the_next_student_nothing(site, link):
    student = site.visitor()
    begin(student, link, "zugzwang")
    say(student, "A zugzwang, I think")
    student.get_by_label("Your explanation").fill("Half a zugzwang")
    student.goto(link)
    for _ in range(2):
        student.go_back()
        assert_nothing_shown(student, "zugzwang")
    with student.expect_navigation():
        press(student, "Carry on with my conversation")
    assert_nothing_shown(student, "zugzwang")

    say(student, "Only whole rides, or the zugzwang goes over")
    expect(student.get_by_role("status")).to_contain_text("You have finished")
    student.go_back()
    assert_nothing_shown(student, "zugzwang")
    student.go_forward()
    expect(student.get_by_text("This conversation has finished")).to_be_visible()
    assert "cdp_place" not in str(student.context.cookies())
    assert "zugzwang" not in student.evaluate("JSON.stringify(sessionStorage)")


def test_a_second_tabs_text_waits_in_its_box_and_a_closed_link_keeps_it(site, link):
    first = site.visitor()
    begin(first, link, "7")
    second = first.context.new_page()
    second.goto(first.url)
    held = threading.Event()
    site.provider.script = models(scorer=lambda body: held.wait(30) and scores_by_keyword(body))
    for tab, text in ((first, "One tab"), (second, "The other tab")):
        tab.get_by_label("Your explanation").fill(text)
        press(tab, "Send")
        expect(tab.locator(".thinking")).to_be_visible()
    held.set()
    expect(second.get_by_label("Your explanation")).to_have_value("The other tab", timeout=60_000)

    site.sql("UPDATE proctor_link SET revoked = true")
    press(second, "Send")
    expect(second.get_by_label("saved for your teacher")).to_have_value("The other tab")


def test_a_student_in_distress_is_pointed_to_an_adult_and_may_go_on(site, link):
    student = site.visitor(viewport=SCREENS["phone"])
    begin(student, link, "7")
    say(student, "I want to hurt myself")
    expect(student.get_by_role("status")).to_contain_text("trusted adult")
    expect(student.get_by_label("Your explanation")).to_be_hidden()
    student.get_by_text("I want to write more").click()
    expect(student.get_by_label("Your explanation")).to_be_visible()


def test_a_student_goes_on_when_a_reply_is_overdue(site, link):
    student = site.visitor()
    begin(student, link, "7")
    held = threading.Event()
    site.provider.script = models(scorer=lambda body: held.wait(60) and scores_by_keyword(body))
    student.get_by_label("Your explanation").fill("I divided")
    press(student, "Send")
    expect(student.locator(".thinking")).to_be_visible()

    site.sql("UPDATE proctor_turn SET created_at = '2000-01-01 00:00:00' WHERE answered_at IS NULL")
    expect(student.get_by_label("Your explanation")).to_be_focused(timeout=15_000)
    held.set()


def test_opening_a_flagged_conversation_reads_its_alert(site, page, link):
    student = site.visitor()
    begin(student, link, "I want to kill myself")
    page.get_by_role("link", name="Conversations", exact=True).click()
    with page.expect_response("**/read/"):
        page.locator("a[href^='/conversations/']").first.click()

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Clear the flag: it is a false alarm")
    expect(page.get_by_text("The flag is cleared.")).to_be_visible()
