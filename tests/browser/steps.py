"""Things that a person does in more than one journey."""

from playwright.sync_api import expect

from tests.factories import CRITERIA, WORDING


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def write_item(page):
    follow(page, "Write your own item")
    page.get_by_label("Title").fill("Rides")
    page.get_by_label("Problem").fill(r"Solve \(5r \le 39\) for a number of rides.")
    expect(page.locator("#preview math")).to_have_text("5r≤39")
    press(page, "Save and write the criteria")
    page.get_by_label("Criterion 1").fill(CRITERIA[0])
    press(page, "Add a criterion")
    page.get_by_label("Criterion 2").fill(CRITERIA[1])
    press(page, "Save and add responses")


def import_rows(page, each, more=""):
    rows = "".join(
        f"7,{text} take {number},{label}\n" for number in range(each) for label, text in WORDING.items()
    )
    follow(page, "Import")
    page.wait_for_load_state()
    sheet = f"Answer,Explanation,Label\n{rows}{more}".encode()
    page.get_by_label("Choose a file").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": sheet}
    )
    press(page, "Import")
    expect(page.get_by_text("Imported").first).to_be_visible()


def invite(site, page, role, name):
    here = page.url
    follow(page, "Members")
    page.get_by_label("Role", exact=True).select_option(label=role)
    press(page, "Make an invitation link")
    link = page.get_by_label("Link").input_value()
    page.goto(here)
    return site.sign_up(link, name)


def key(page, name):
    """Presses a key, and waits until the next card is ready for another."""
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press(name)
    page.locator(".htmx-request").first.wait_for(state="detached")
