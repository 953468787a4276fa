"""Ticking items across the bank's pages, and commenting on one."""

import re

from playwright.sync_api import expect

from tests.browser.steps import press, write_item


def add_sums(page, count):
    workspace_id = int(page.url.split("/")[-2])
    page.get_by_role("button", name="Try the demo").click()
    page.goto(f"/workspaces/{workspace_id}/")
    for number in range(count):
        token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
        fields = {"title": f"Sum {number}", "problem": "Add them.", "csrfmiddlewaretoken": token}
        page.request.post(f"/workspaces/{workspace_id}/items/new/", form=fields, max_redirects=0)
    page.reload()


def test_ticks_cross_pages_but_not_filters(page, site):
    add_sums(page, 52)
    count = page.locator("[data-tick-count]")

    page.get_by_label("Tick Sum 51").check()
    page.get_by_role("link", name="Next", exact=True).click()
    page.get_by_label("Tick Sum 0").check()
    expect(count).to_have_text("2 ticked, 1 on other pages")

    page.locator("summary", has_text="Tag").click()
    page.get_by_label("Tags", exact=True).fill("Pilot")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Tagged 2 items.")).to_be_visible()

    page.get_by_label("Search").fill("sum")
    expect(count).to_be_hidden()
    page.get_by_label("Tick Sum 7").check()
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="The items (CSV)").click()
    assert re.findall(r"Sum \d+", download.value.path().read_text()) == ["Sum 7"]

    page.get_by_label("Tick this page").check()
    page.get_by_role("button", name="Tick all 52 that match").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_text("Archived 52 items.")).to_be_visible()


def test_a_comment_is_kept_until_it_is_posted(page):
    write_item(page)
    page.goto(page.url.removesuffix("responses/"))
    box = page.get_by_label("Add a comment")
    box.fill("Too vague?")
    page.reload()
    expect(box).to_have_value("Too vague?")

    with page.expect_navigation():
        press(page, "Post the comment")
    expect(page.locator(".comment")).to_contain_text("Too vague?")
    expect(box).to_have_value("")
