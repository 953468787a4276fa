"""axe-core on the main pages: light on a wide screen, and dark on a phone."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, press, write_item
from tests.proctor.scripts import lab_models

LOOKS = [("light", 1280), ("dark", 375)]
RULES = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}
ITEM_PAGES = """
    history edit criteria criteria/2 responses responses/import responses/generate responses/review
    responses/duplicates responses/health runs compare advice stability models sealed approval conversations
    evidence
    live
"""
WORKSPACE_PAGES = "dashboard members settings settings/live lab lab/labels lab/judge import run agreement"


def test_the_main_pages_have_no_serious_findings_and_fit_a_phone(site, page):
    axe, findings = Axe(), []

    def check(address=None):
        if address:
            page.goto(address)
        # A page reloads itself when its job ends.
        expect(page.locator(".job")).to_have_count(0, timeout=120_000)
        page.wait_for_load_state()
        for scheme, width in LOOKS:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            for violation in axe.run(page, options=RULES).response["violations"]:
                if violation["impact"] in ("serious", "critical"):
                    findings.append((page.url, scheme, violation["id"], violation["nodes"][0]["html"][:100]))
            if page.evaluate("document.documentElement.scrollWidth") > width:
                findings.append((page.url, width, "scrolls sideways"))
        page.set_viewport_size({"width": 1280, "height": 800})

    site.provider.script, workspace = lab_models(), page.url
    check()
    write_item(page)
    import_rows(page, 2, "7,whole so get over it,partial\n7,No label yet,\n")
    item = page.url.removesuffix("responses/")
    page.goto(f"{item}runs/")
    press(page, "Run the scorer")
    page.get_by_label("Criterion 2").fill("Says that one more ride is too many.")
    check()
    press(page, "Save and rerun")
    expect(page.get_by_role("link", name="Compare with run 1")).to_be_visible()

    page.goto(f"{item}approval/")
    page.get_by_label("Why approve it unconfirmed?").fill("A pilot")
    with page.expect_navigation():
        press(page, "Approve")
    check()
    page.goto(f"{item}whose-mistake/")
    with page.expect_navigation():
        press(page, "Start relabelling")
    check()

    page.goto(f"{item}links/")
    page.get_by_label("Who it is for").fill("Class")
    press(page, "Make the link")
    link = page.get_by_label("Link", exact=True).input_value()
    check()
    check(link)
    page.get_by_label("Your answer").fill("7")
    press(page, "Continue")
    page.get_by_label("Your explanation").fill("I divided")
    press(page, "Send")
    expect(page.get_by_role("status")).to_contain_text("?", timeout=120_000)
    check()

    page.goto(f"{workspace}lab/")
    page.get_by_label("Conversations").fill("2")
    press(page, "Simulate")
    expect(page.get_by_role("link", name="Next: Label a sample")).to_be_visible()
    follow(page, "Experiments")
    page.get_by_label("Whole conversations").fill("1")
    check()
    press(page, "Run the experiment")
    expect(page.locator(".verdict")).to_be_visible(timeout=120_000)
    check()

    for address in (
        *(f"{item}{path}/" for path in ITEM_PAGES.split()),
        *(f"{workspace}{path}/" for path in WORKSPACE_PAGES.split()),
        *(item, workspace, "/models/", "/tokens/", "/api/v1/docs", "/sign-in/", "/nothing-here/"),
    ):
        check(address)
    assert findings == []


def test_losing_the_connection_or_the_sign_in_says_so_and_keeps_typed_text(site, page):
    write_item(page)
    import_rows(page, 1)
    page.get_by_label("Explanation").fill("Half written")
    page.context.set_offline(True)
    press(page, "Remove")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached", use_inner_text=True)
    page.context.set_offline(False)
    page.context.clear_cookies(name="cdp_session")
    # By keyboard, since a second click so soon would be taken for a double click.
    page.get_by_role("button", name="Remove").first.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("signed out", use_inner_text=True)
    expect(page.get_by_label("Explanation")).to_have_value("Half written")
    site.errors.clear()
