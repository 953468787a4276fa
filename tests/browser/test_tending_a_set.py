"""Double clicks, and a job that ends while someone is typing."""

import threading

from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, key, press, write_item
from tests.datasets.columns.sheets import SHEET
from tests.factories import scores_by_keyword


def test_the_editor_stays_open_when_drafting_ends(site, page):
    may_draft = threading.Event()
    site.provider.script = lambda body: may_draft.wait(60) and scores_by_keyword(body)
    write_item(page)
    import_rows(page, 0, more="7,First thoughts,\n7,Checked,correct\n")
    follow(page, "Generate")
    for label, count in (("Correct", "1"), ("Partial", "0"), ("Incorrect", "0")):
        page.get_by_label(label, exact=True).fill(count)
    press(page, "Generate drafts")
    expect(page.locator(".job")).to_be_visible()
    page.wait_for_load_state()

    page.keyboard.press("e")
    may_draft.set()
    expect(page.locator(".job")).to_have_count(0, timeout=90_000)
    page.keyboard.type("rare ")
    expect(page.get_by_label("Explanation")).to_have_value("rare First thoughts")
    expect(page.get_by_text("2 left")).to_be_visible()

    page.keyboard.press("Escape")
    key(page, "1")
    key(page, "u")
    expect(page.locator("[data-while=reading] p").last).to_have_text("First thoughts")
    page.keyboard.press("e")
    expect(page.get_by_label("Explanation")).to_have_value("rare First thoughts")


def test_a_double_click_on_remove_settles_one_pair(site, page):
    write_item(page)
    import_rows(page, 0, more="7,No half rides,correct\n8,Triangles have sides,incorrect\n" * 2)
    follow(page, "Near-duplicates")
    expect(page.get_by_text("2 close pairs")).to_be_visible(timeout=120_000)
    page.wait_for_load_state()

    page.get_by_role("button", name="Remove").first.click()
    expect(page.get_by_text("1 close pair")).to_be_visible()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    key(page, "k")
    follow(page, "Kept pairs (1)")
    press(page, "Undo keeping both")
    expect(page.get_by_text("0 kept pairs")).to_be_visible()


def test_the_export_follows_the_search_as_it_is_typed(site, page):
    write_item(page)
    import_rows(page, 2)
    page.get_by_label("Search").fill("GUESSED")
    page.get_by_text("Export 2 shown").click()
    with page.expect_download() as download:
        follow(page, "CSV")
    assert len(download.value.path().read_text().splitlines()) == 3


def test_optional_columns_are_ticked_corrected_and_follow_a_reworded_criterion(page):
    write_item(page)
    follow(page, "Import")
    page.wait_for_load_state()
    page.get_by_label("Choose a file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": SHEET.encode()}
    )
    for offer in ("Your own ids", "Raters' labels", "Labels for each criterion", "Group:"):
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.get_by_label(offer).check()
        page.locator(".htmx-request").first.wait_for(state="detached")
    # The first click on Import must count, though it also ends the typing.
    page.get_by_label("Who gave these labels?").fill("Two markers")
    page.get_by_role("button", name="Import").click(delay=300)
    expect(page.get_by_text("Id a3 · Imported, labelled by Two markers")).to_be_visible()

    page.locator(".response").first.get_by_role("link", name="Edit").click()
    follow(page, "Correct or remove")
    page.get_by_label("Home language").fill("Polish")
    press(page, "Save")
    expect(page.get_by_role("cell", name="Polish")).to_be_visible()
    response_page = page.url

    page.locator("a[href$='/criteria/']").first.click()
    page.get_by_label("Criterion 1").fill("Explains why part of a turn cannot be bought.")
    press(page, "Save as a new version")
    page.get_by_label("A rewording of").check()
    press(page, "Save as a new version")
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    page.goto(response_page)
    expect(page.get_by_role("rowheader", name="Criterion 1")).to_be_visible()
