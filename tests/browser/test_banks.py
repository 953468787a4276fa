"""A bank from its sheets to its results."""

from playwright.sync_api import expect

from tests.browser.steps import follow, press
from tests.transfer.bank.steps import ITEMS, RESPONSES, as_csv


def choose_files(page, items=ITEMS):
    for label, rows in (("Items, or a workbook", items), ("Responses", RESPONSES)):
        file = {"name": f"{label[:5]}.csv", "mimeType": "text/csv", "buffer": as_csv(rows)}
        page.get_by_label(label).first.set_input_files(file)
    expect(page.get_by_text(f"{len(items) - 1} new items and 4 new responses")).to_be_visible()


def test_a_bank_is_corrected_imported_and_run(site, page):
    follow(page, "Import a bank")
    page.wait_for_load_state()
    choose_files(page)
    page.get_by_label("Find an item").fill("equation")
    page.get_by_text("Correct the criteria").locator("visible=true").click()
    page.get_by_label("Criteria", exact=True).last.fill("Is never true")

    # What was typed outlasts a reload.
    page.reload()
    choose_files(page)
    expect(page.locator("ol li").last).to_have_text("Is never true")
    page.get_by_label("Raters' labels:").check()
    expect(page.get_by_label("Who gave these labels?")).to_be_visible()
    press(page, "Import")
    expect(page.get_by_text("Fleiss' kappa")).to_contain_text("0.467")

    follow(page, "Run all")
    press(page, "Run 2 items")
    expect(page.locator("#results .badge")).to_have_count(2, timeout=120_000)
    expect(page.locator(".job")).to_have_count(0)
    follow(page, "Write an equation with no solution")
    expect(page.get_by_label("Criterion 1")).to_have_value("Is never true")


def test_the_page_stays_where_it_is_when_a_choice_brings_a_new_preview(page):
    more = [[f"B{number}", f"What is {number} and one?", "", "- Adds one"] for number in range(20)]
    follow(page, "Import a bank")
    page.wait_for_load_state()
    choose_files(page, [*ITEMS, *more])

    box = page.get_by_label("Raters' labels:")
    follow(page, "tick them")
    box.check()
    expect(page.get_by_label("Who gave these labels?")).to_be_visible()
    expect(box).to_be_in_viewport(timeout=2000)
