from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, invite, key, press, write_item
from tests.factories import WORDING


def test_from_thirty_hand_written_responses_to_a_verified_set_by_keyboard(site, page):
    write_item(page)
    page.get_by_label("Initial answer").focus()
    for number in range(10):
        for shortcut, text in enumerate(WORDING.values(), 1):
            page.keyboard.insert_text("7")
            page.keyboard.press("Tab")
            page.keyboard.insert_text(f"{text}, take {number}")
            with page.expect_navigation():
                page.keyboard.press(f"Alt+{shortcut}")
    expect(page.locator("#balance b")).to_have_text(["10", "10", "10"])

    page.get_by_role("link", name="Generate").press("Enter")
    page.get_by_role("button", name="Generate drafts").press("Enter")
    expect(page.get_by_text("120 left")).to_be_visible(timeout=120_000)
    expect(page.locator(".job")).to_have_count(0)
    page.wait_for_load_state()
    key(page, "3")
    key(page, "u")
    key(page, "r")
    page.keyboard.press("e")
    page.keyboard.insert_text("In my own words: ")
    page.keyboard.press("Escape")
    for _ in range(119):
        key(page, "a")
    expect(page.get_by_text("The set is 1 short")).to_be_visible()
    page.keyboard.press("g")
    page.get_by_role("button", name="Generate drafts").press("Enter")
    expect(page.get_by_text("1 left")).to_be_visible(timeout=60_000)
    expect(page.locator(".job")).to_have_count(0)
    page.wait_for_load_state()
    key(page, "a")
    expect(page.locator("#balance b")).to_have_text(["50", "50", "50"])

    page.get_by_role("link", name="Check the set's health").press("Enter")
    expect(page.locator(".map a")).to_have_count(150, timeout=120_000)
    page.locator(".map a").last.dispatch_event("click")
    expect(page.get_by_role("heading", name="Edit a response")).to_be_visible()
    follow(page, "All")
    page.get_by_label("Search").fill("In my own words")
    expect(page.locator(".response")).to_have_count(1)


def test_a_rater_labels_blind_and_the_creator_settles_the_disagreements(site, page):
    write_item(page)
    import_rows(page, 1)
    rater = invite(site, page, "Rater", "Rater")
    follow(page, "Second labels")
    page.get_by_label("Rater").check()
    press(page, "Send a random sample")
    expect(page.get_by_text("Nothing to settle yet")).to_be_visible()
    rater.reload()
    follow(rater, "Start labelling")
    rater.wait_for_load_state()
    for _ in range(3):
        key(rater, "1")
    expect(rater.get_by_text("All done")).to_be_visible()
    page.reload()
    expect(page.get_by_text("They agreed on 1 of 3")).to_be_visible()
    key(page, "2")
    key(page, "2")
    expect(page.get_by_text("Every label is final")).to_be_visible()


def test_cells_pasted_from_a_spreadsheet_import(site, page):
    write_item(page)
    follow(page, "Import a sheet")
    page.get_by_label("Or paste cells").fill(
        "Answer\tExplanation\tScore\n7\tNo half rides\t4\n8\tRounded up\t1"
    )
    page.keyboard.press("Tab")
    expect(page.get_by_text("What do the scores")).to_be_visible()
    page.get_by_label("“4”").select_option("correct")
    expect(page.get_by_text("Row 3 has the score")).to_be_visible()
    page.get_by_label("“1”").select_option("incorrect")
    press(page, "Import 2 responses")
    expect(page.locator("#balance b")).to_have_text(["1", "0", "1"])
