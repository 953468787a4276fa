import csv
import json

from playwright.sync_api import expect

from cdp.transfer.demo import FOLDER
from tests.browser.steps import follow, press
from tests.factories import scores
from tests.provider import content, user_text


def test_a_demo_item_is_improved_compared_confirmed_and_approved(site, page):
    labels = {}
    for path in FOLDER.glob("ride-credits*.csv"):
        with path.open(encoding="utf-8") as file:
            labels |= {row["explanation"]: row["label"] for row in csv.DictReader(file)}

    def scripted(body):
        """Lets partial responses through until the criteria say what is not enough."""
        label = labels[json.loads(user_text(body))["conversation"][0]["student"]]
        is_strict = "is not enough" in str(body["messages"][0])
        return content(scores(label != "incorrect", label == "correct" or not is_strict))

    site.provider.script = scripted
    press(page, "Try the demo")
    press(page, "Run the scorer")
    expect(page.get_by_text("Partial responses are the trouble")).to_be_visible()
    press(page, "fill in a sharper wording")
    press(page, "Save and rerun")
    follow(page, "Compare with run 1")
    expect(page.locator(".verdict h2")).to_have_text("Better, by more than noise: 50 fixed and 0 broken")
    follow(page, "Runs")
    expect(page.locator(".chart circle")).to_have_count(4)

    follow(page, "Next: Confirm on a sealed set")
    expect(page.get_by_role("button", name="Run the confirmation")).to_be_enabled(timeout=120_000)
    press(page, "Run the confirmation")
    expect(page.locator(".verdict h2")).to_have_text(
        "Confirmed. Ready: test-model agreed with 90 of 90 labels"
    )
    follow(page, "Next: Approve")
    press(page, "Approve")
    expect(page.get_by_role("heading", name="approval report")).to_be_visible()
    expect(page.get_by_text("Confirmed on a sealed set")).to_be_visible()
