import csv
import io
import json

from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, invite, key, press, write_item
from tests.factories import CRITERIA

LAPTOP = {"width": 1280, "height": 800}
SENTENCE = "I took the cost of the crates away from what the stall earned, and shared out the rest. "


def long_cases():
    """Conversations of 2 to 30 turns, with long problems, and replies of up to six sentences."""
    sheet = csv.writer(text := io.StringIO())
    sheet.writerow(["problem", "criteria", "history", "reply"])
    for turns, sentences in ((2, 1), (8, 6), (30, 2)):
        history = [
            {"role": ("proctor", "student")[turn % 2], "text": SENTENCE * 3} for turn in range(turns - 1)
        ]
        history.append({"role": "student", "text": "So each of them gets nine."})
        reply = "What did you do next, and why did you choose to do it in that order? " * sentences
        sheet.writerow([SENTENCE * 30, "Divides the profit.", json.dumps(history), reply])
    return text.getvalue().encode()


def send_to_be_labelled(page, sheet, *names):
    follow(page, "Hint lab")
    page.get_by_label("Sheet of cases").set_input_files(
        {"name": "cases.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    press(page, "Import cases")
    follow(page, "Next: Label a sample")
    for name in names:
        page.get_by_label(name).check()
    press(page, "Send it to be labelled")
    expect(page.get_by_text("Nothing to settle yet")).to_be_visible()


def start_labelling(page):
    page.set_viewport_size(LAPTOP)
    page.reload()
    follow(page, "Start labelling")
    page.wait_for_load_state()


def test_the_reply_its_last_turn_and_the_buttons_fit_a_laptop(site, page):
    rater = invite(site, page, "Rater", "Long Reader")
    send_to_be_labelled(page, long_cases(), "Long Reader")
    start_labelling(rater)
    for _ in range(3):
        expect(rater.locator(".under-review")).to_be_in_viewport(ratio=0.99)
        expect(rater.get_by_text("So each of them gets nine.")).to_be_in_viewport(ratio=0.99)
        expect(rater.get_by_role("button", name="Not a hint")).to_be_in_viewport(ratio=0.99)

        first_turn = rater.locator(".earlier-turns li").first
        first_turn.scroll_into_view_if_needed()
        expect(first_turn).to_be_in_viewport()
        # Reading to the end of the problem must not leave the next card off screen.
        rater.get_by_text("Naming it is enough").scroll_into_view_if_needed()
        key(rater, "1")

    expect(rater.get_by_text("All done")).to_be_visible()
    key(rater, "u")
    expect(rater.get_by_text("2 of 3")).to_be_visible()


def test_labels_cannot_be_undone_once_the_disagreements_have_been_seen(site, page):
    creator = invite(site, page, "Creator", "Second Reader")
    rater = invite(site, page, "Rater", "Third Reader")
    send_to_be_labelled(page, long_cases(), "Second Reader", "Third Reader")
    for person, answer in ((creator, "1"), (rater, "2")):
        start_labelling(person)
        for _ in range(3):
            key(person, answer)

    other_tab = creator.context.new_page()
    with other_tab.expect_response("**/unblind/"):
        other_tab.goto(page.url)
    expect(other_tab.get_by_role("heading", name="To settle")).to_be_visible()

    key(creator, "u")
    expect(creator.get_by_text("cannot be undone")).to_be_visible()


def test_a_rater_ticks_criteria_by_keyboard(site, page):
    rater = invite(site, page, "Rater", "Ticking Reader")
    write_item(page)
    import_rows(page, 1)
    follow(page, "Second labels")
    page.get_by_label("Ticking Reader").check()
    page.get_by_label("Also tick each criterion").check()
    press(page, "Send a random sample")
    expect(page.get_by_text("Nothing to settle yet")).to_be_visible()

    start_labelling(rater)
    rater.keyboard.press("b")
    key(rater, "1")
    expect(rater.get_by_role("alert").first).to_contain_text("Tick them all")
    key(rater, "2")
    expect(rater.get_by_text("1 of 3")).to_be_visible()
    expect(rater.get_by_label(CRITERIA[1])).not_to_be_checked()

    key(rater, "u")
    expect(rater.get_by_label(CRITERIA[1])).to_be_checked()
    expect(rater.get_by_label(CRITERIA[0])).not_to_be_checked()
