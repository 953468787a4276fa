"""A teacher watches a class work, overrides a verdict, exports the marks and releases feedback."""

import csv

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, press, write_item
from tests.browser.test_accessibility import LOOKS, RULES
from tests.factories import CRITERIA
from tests.proctor.scripts import CLEAN, models

WIDE = {"width": 1280, "height": 800}


def check_access(page):
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = Axe().run(page, options=RULES).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.set_viewport_size(WIDE)


def set_work_for_thirty(page):
    """Returns the pupils' link and their codes, and leaves the page at the grid."""
    write_item(page)
    import_rows(page, 1)
    item = page.url.removesuffix("responses/")
    page.goto(f"{item}runs/")
    press(page, "Run the scorer")
    expect(page.locator(".verdict h2")).to_be_visible()
    page.goto(f"{item}approval/")
    page.locator("[name=reason]").fill("For a pilot")
    press(page, "Approve")

    follow(page, "Classes")
    page.get_by_label("Name of the class").fill("9B")
    page.locator("[name=pupils]").fill("30")
    press(page, "Make the class")
    follow(page, "Set work")
    page.get_by_role("checkbox", name="Rides").check()
    press(page, "Set for 9B")
    link = page.get_by_label("Link for pupils").input_value()
    grid = page.url

    follow(page, "Slips")
    expect(page.locator(".code")).to_have_count(30)
    codes = page.locator(".code").all_inner_texts()
    page.goto(grid)
    return link, codes


def enter(site, link, code):
    pupil = site.visitor()
    pupil.goto(link)
    pupil.get_by_label("Your code").fill(code)
    press(pupil, "Continue")
    return pupil


def explain(pupil, text):
    follow(pupil, "Start")
    pupil.get_by_label("Your answer").fill("7")
    press(pupil, "Continue")
    pupil.get_by_label("Your explanation").fill(text)
    press(pupil, "Send")
    expect(pupil.locator(".lines .proctor:not(.thinking)")).to_have_count(2)


def test_an_override_reaches_the_exported_mark_and_the_pupils_feedback(site, page):
    site.provider.script = models(CLEAN)
    page.set_viewport_size(WIDE)
    link, codes = set_work_for_thirty(page)
    grid = page.url
    expect(page.get_by_role("heading", name="Nobody has started yet")).to_be_visible()

    explain(enter(site, link, codes[0]), "Rides are whole")
    gap = page.get_by_role("heading", name="The commonest gap: 1 of 1")
    expect(gap).to_contain_text(CRITERIA[1])
    expect(gap).to_be_in_viewport(ratio=1)

    # News changes neither the focus, nor an open menu, nor how far the grid is scrolled.
    cell, box = page.get_by_role("link", name="✓ Met").first, page.locator(".markbook")
    page.get_by_text("Export marks").click()
    cell.focus()
    box.evaluate("box => box.scrollTop = 120")
    explain(enter(site, link, codes[1]), "I guessed")
    expect(page.get_by_role("heading", name="The commonest gap: 2 of 2")).to_be_visible()
    expect(cell).to_be_focused()
    assert box.evaluate("box => box.scrollTop") == 120
    expect(page.get_by_role("link", name="CSV for Canvas")).to_be_visible()
    page.get_by_text("Export marks").click()
    check_access(page)

    cell.click()
    expect(page.get_by_role("heading", name="Mark: 1 of 2")).to_be_visible()
    page.wait_for_load_state()
    page.get_by_role("button", name="Mark as met").dblclick()
    expect(page.get_by_role("heading", name="Mark: 2 of 2")).to_be_visible()
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    check_access(page)

    page.goto(grid)
    page.get_by_text("Export marks").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV", exact=True).click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        totals = [row["Total (out of 2)"] for row in csv.DictReader(file)]
    assert totals == ["2", "0", *[""] * 28]

    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{grid}settings/")
    press(page, "Close")
    expect(page.get_by_text("It is closed.")).to_be_visible()
    page.goto(grid)
    press(page, "Release feedback")
    expect(page.get_by_text("Feedback is released.")).to_be_visible()

    pupil = enter(site, link, codes[0])
    follow(pupil, "See your feedback")
    expect(pupil.get_by_text("2 of 2")).to_be_visible()
    check_access(pupil)
