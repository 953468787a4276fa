from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, invite, press, write_item
from tests.factories import scores
from tests.provider import content, user_text


def test_from_an_empty_workspace_to_criteria_that_are_ready(site, page):
    write_item(page)
    page.get_by_label("Explanation").fill("It is whole, I will get over it")
    page.keyboard.press("Alt+3")
    written = page.locator(".response")
    written.get_by_role("button", name="Partial").click()
    expect(page.locator("#balance")).to_contain_text("Partial 1 of 50")
    import_rows(page, 30, "".join(f"7,whole so get over it {number},partial\n" for number in range(13)))

    follow(page, "Next: Test the criteria")
    expect(page.locator("#estimate")).to_contain_text("104 calls to test-model")
    page.get_by_role("button", name="Run the scorer").dblclick()
    expect(page.locator(".verdict h2")).to_have_text("Not ready: 14 partly correct responses were accepted")

    page.get_by_label("Criterion 2").fill("Says that one more ride would cost too many credits.")
    follow(page, "14 wrongly")
    expect(page.locator("#results h2")).to_have_text("Not correct, but accepted 14")
    expect(page.locator("#results .response").first).to_contain_text("I will get over it")
    page.get_by_role("link", name="Edit or relabel").first.click()
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("#results h2")).to_have_text("Not correct, but accepted 14")
    expect(page.get_by_label("Criterion 2")).to_have_value(
        "Says that one more ride would cost too many credits."
    )
    site.provider.script = lambda body: content(
        scores("whole" in user_text(body), "goes over" in user_text(body))
    )
    press(page, "Save and rerun")
    expect(page.locator(".verdict h2")).to_have_text("Ready: test-model agreed with 104 of 104 labels")
    expect(page.get_by_text("Run 2")).to_be_visible()

    follow(page, "criteria version 2")
    expect(page.locator("ins").first).to_contain_text("would cost")


def test_the_demo_is_scored_with_no_language_model(site, page):
    calls = len(site.provider.requests)
    press(page, "Try the demo")
    page.get_by_label("Scorer").select_option("builtin")
    expect(page.locator("#estimate")).to_contain_text("no calls and no cost")
    press(page, "Run the scorer")
    expect(page.locator(".verdict")).to_contain_text("do not prove the criteria's wording", timeout=300_000)
    alone = page.get_by_text("From the criteria alone, agreement is")
    before = alone.inner_text()
    press(page, "fill in a sharper wording")
    sharper = page.get_by_label("Criterion 1").input_value()
    page.reload()
    expect(page.get_by_label("Criterion 1")).to_have_value(sharper)
    press(page, "Discard them")
    expect(page.get_by_label("Criterion 1")).not_to_have_value(sharper)
    press(page, "fill in a sharper wording")
    press(page, "Save and rerun")
    expect(page.get_by_text("Run 2")).to_be_visible()
    expect(alone).to_be_visible(timeout=120_000)
    assert alone.inner_text() != before
    follow(page, "Responses")
    expect(page.get_by_text("Model-written, model-labelled")).to_have_count(50)
    assert len(site.provider.requests) == calls


def test_two_colleagues_edit_the_same_criteria_and_neither_loses_anything(site, page):
    write_item(page)
    follow(page, "Criteria")
    colleague = invite(site, page, "Creator", "Colleague")
    colleague.goto(page.url)
    for person, text in ((colleague, "Theirs"), (page, "Mine")):
        person.get_by_label("Criterion 1").fill(text)
        with person.expect_navigation():
            press(person, "Save as a new version")
    expect(page.get_by_text("Theirs")).to_be_visible()
    expect(page.get_by_label("Criterion 1")).to_have_value("Mine")
    press(page, "Save as a new version")
    expect(page.get_by_text("Saved as version 3")).to_be_visible()
