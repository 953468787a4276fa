from playwright.sync_api import expect

from tests.browser.steps import follow, invite, key, press, write_item
from tests.proctor.scripts import lab_models


def test_three_raters_go_from_a_simulation_to_an_experiments_result(site, page):
    site.provider.script = lab_models()
    write_item(page)
    raters = [invite(site, page, "Rater", f"Rater {letter}") for letter in "ABC"]
    follow(page, "Hint lab")
    page.get_by_label("Conversations").fill("3")
    expect(page.locator("#estimate")).to_contain_text("27 calls")
    press(page, "Simulate")

    follow(page, "Next: Label a sample")
    for letter in "ABC":
        page.get_by_label(f"Rater {letter}").check()
    page.get_by_label("How many").fill("4")
    press(page, "Send it to be labelled")
    expect(page.get_by_text("Nothing to settle yet")).to_be_visible()
    for rater, keys in zip(raters, ("1112", "1112", "1122"), strict=True):
        rater.reload()
        follow(rater, "Start labelling")
        rater.wait_for_load_state()
        for each in keys:
            key(rater, each)
    page.reload()
    expect(page.get_by_text("They agreed on 3 of 4")).to_be_visible()
    key(page, "1")
    follow(page, "Carry on")

    follow(page, "Next: Test a judge")
    page.get_by_label("Repeats").fill("2")
    press(page, "Test")
    follow(page, "0.00")
    expect(page.get_by_text("Labelled not a hint")).to_have_count(1)
    press(page, "Use this judge")
    page.get_by_label("Whole conversations").fill("1")
    press(page, "Run the experiment")
    expect(page.locator(".verdict h2")).to_contain_text("100.0% fewer hints, from 9 to 0", timeout=120_000)
    expect(page.locator(".verdict")).to_contain_text("On 4 labelled simulated cases")

    page.get_by_label("Rater A").check()
    page.get_by_label("How many").fill("4")
    press(page, "Start an audit")
    expect(page.get_by_text("Nothing to settle yet")).to_be_visible()
    follow(raters[0], "Back to your queues")
    follow(raters[0], "Start labelling")
    raters[0].wait_for_load_state()
    for _ in range(4):
        expect(raters[0].locator("main")).not_to_contain_text("pipeline")
        key(raters[0], "2")
    follow(page, "Back")
    expect(page.get_by_text("Judge's kappa", exact=True)).to_be_visible()
    follow(page, "Read the audited replies")
    expect(page.get_by_text("People: clean")).to_have_count(4)

    follow(page, "Hint lab")
    page.get_by_label("Label", exact=True).select_option("clean")
    press(page, "Filter")
    press(page, "Change to “Hint”")
    expect(page.get_by_text("No case matches")).to_be_visible()
