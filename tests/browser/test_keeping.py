"""Typed text and one's place survive, and nothing lingers after signing out."""

import threading

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, invite, press, write_item
from tests.factories import CRITERIA, PASSWORD, scores_by_keyword

TYPED = "Says why a ride cannot be split."
UNSAVED = "These are your unsaved changes"


@pytest.fixture
def creator(site, page):
    """A person with a session of their own to lose, on an item's criteria."""
    write_item(page)
    follow(page, "Criteria")
    expect(page.get_by_label("Criterion 1")).to_be_visible()
    creator = invite(site, page, "Creator", "Colleague")
    follow(page, "Members")
    creator.email = page.get_by_role("row", name="Colleague").locator(".address").inner_text()
    page.go_back()
    creator.goto(page.url)
    return creator


def sign_in(page, email):
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def type_criterion(page):
    page.wait_for_load_state()
    page.get_by_label("Criterion 1").fill(TYPED)


@pytest.mark.parametrize("lost", [["cdp_session"], ["cdp_session", "cdp_csrf"]])
def test_criteria_survive_an_expired_session_and_are_forgotten_once_saved(creator, lost):
    type_criterion(creator)
    for name in lost:
        creator.context.clear_cookies(name=name)
    press(creator, "Save as a new version")
    if "cdp_csrf" in lost:
        follow(creator, "Return to the page")
    sign_in(creator, creator.email)

    expect(creator.get_by_label("Criterion 1")).to_have_value(TYPED)
    press(creator, "Save as a new version")
    expect(creator.get_by_text("Saved as version 2")).to_be_visible()
    creator.wait_for_load_state()
    assert TYPED not in creator.evaluate("JSON.stringify(sessionStorage)")


def test_a_form_still_saves_after_signing_in_again_in_another_tab(creator):
    type_criterion(creator)
    creator.context.clear_cookies()
    other_tab = creator.context.new_page()
    other_tab.goto(creator.url)
    sign_in(other_tab, creator.email)
    expect(other_tab.get_by_label("Criterion 1")).to_be_visible()

    press(creator, "Save as a new version")
    expect(creator.get_by_text("Saved as version 2")).to_be_visible()


def test_criteria_survive_a_version_link_but_replace_no_newer_version_unseen(page, creator):
    type_criterion(creator)
    creator.get_by_role("link", name="Version 1", exact=True).click()
    expect(creator.get_by_role("heading", name="Version 1")).to_be_visible()
    page.get_by_label("Criterion 1").fill("Theirs")
    press(page, "Save as a new version")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()

    creator.go_back()
    expect(creator.get_by_text(UNSAVED)).to_be_visible()
    expect(creator.get_by_label("Criterion 1")).to_have_value(TYPED)
    press(creator, "Save as a new version")
    expect(creator.get_by_text("changed while you were editing")).to_be_visible()
    press(creator, "Save as a new version")
    expect(creator.get_by_text("Saved as version 3")).to_be_visible()


def test_discarding_a_draft_brings_back_the_saved_text(page):
    write_item(page)
    follow(page, "Criteria")
    type_criterion(page)
    page.reload()
    press(page, "Discard them")
    expect(page.get_by_label("Criterion 1")).to_have_value(CRITERIA[0])
    page.reload()
    expect(page.get_by_text(UNSAVED)).to_have_count(0)


def test_signing_out_leaves_no_text_in_any_tab_or_behind_back(creator):
    other_tab = creator.context.new_page()
    other_tab.goto(creator.url)
    for tab in (other_tab, creator):
        type_criterion(tab)
        assert TYPED in tab.evaluate("JSON.stringify(sessionStorage)")
    creator.get_by_text("Colleague").click()
    press(creator, "Sign out")

    for tab in (creator, other_tab):
        expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
        assert TYPED not in tab.evaluate("JSON.stringify([sessionStorage, localStorage])")
    creator.go_back()
    expect(creator.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_new_figure_survives_a_colleagues_save(page, tmp_path):
    write_item(page)
    page.get_by_role("navigation", name="Steps").get_by_role("link").first.click()
    follow(page, "Edit the item")
    expect(page.get_by_label("Title")).to_be_visible()
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    other_tab.get_by_label("Title").fill("Renamed")
    with other_tab.expect_navigation():
        press(other_tab, "Save")

    Image.new("RGB", (40, 40), "red").save(picture := tmp_path / "graph.png")
    page.get_by_text("Figure (optional)").click()
    page.get_by_label("Figure", exact=True).set_input_files(picture)
    page.get_by_label("What the figure shows").fill("A red square")
    press(page, "Save")
    expect(page.get_by_text("changed while you were editing")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("img", name="A red square")).to_have_js_property("naturalWidth", 40)


def test_back_to_a_filtered_result_shows_the_whole_page(page):
    write_item(page)
    import_rows(page, 3, more="7,whole and over but wrong,incorrect\n")
    follow(page, "Test")
    press(page, "Run the scorer")
    page.get_by_role("region", name="Figures").get_by_role("link").first.click()
    page.wait_for_url("**?show=*")
    follow(page, "Criteria")
    expect(page.get_by_role("heading", name="Versions")).to_be_visible()

    page.go_back()
    assert "?show=" in page.url
    expect(page.get_by_role("heading", name="Improve the criteria")).to_be_visible()


def test_a_job_that_ends_does_not_reload_the_page_under_someone(site, page):
    may_reply = threading.Event()
    site.provider.script = lambda body: may_reply.wait(20) and scores_by_keyword(body)
    write_item(page)
    import_rows(page, 1)
    follow(page, "Test")
    press(page, "Run the scorer")
    page.get_by_role("heading", name="Rides").wait_for()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("heading", name="Rides").select_text()
    may_reply.set()

    expect(page.get_by_text("The job has ended")).to_be_visible()
    assert page.evaluate("getSelection().toString()").strip() == "Rides"
    press(page, "Reload the page")
    expect(page.locator(".verdict")).to_be_visible()


def test_an_admin_unticks_a_likely_copy_before_erasing(page):
    story = "My uncle runs the funfair and says that rides are never split"
    write_item(page)
    import_rows(page, 0, more=f"7,{story},correct\n,{story},partial\n")
    follow(page, "Edit")
    follow(page, "Erase")
    page.get_by_label("Erase this from").uncheck()
    press(page, "Erase for good")
    expect(page.get_by_text("Not erased, as not ticked: 1 response")).to_be_visible()
    expect(page.get_by_text(story)).to_have_count(1)
