"""A student on a narrow touch screen: maths keys, typed maths, long formulas, and writing only once."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import follow, press, write_item
from tests.browser.test_accessibility import RULES
from tests.proctor.scripts import models

WIDTH = 320
LONG_FORMULA = r"\(" + "+".join(rf"\frac{{{number}}}{{x}}" for number in range(1, 41)) + r"\)"
LONG_WORD = "w" * 300
TYPED_MATHS = "So x^2 + 10^-3 is 3/4 of 1 1/2, or 7/100, in km/h on 3/4/2026."


@pytest.fixture
def student(site):
    return site.visitor(viewport={"width": WIDTH, "height": 640}, has_touch=True, is_mobile=True)


def make_link(site, page, asks_for):
    """Returns the item's address and the link's."""
    site.provider.script = models()
    write_item(page)
    item = page.url.split("responses/")[0]
    page.goto(f"{item}edit/")
    page.get_by_label("Students write").select_option(label=asks_for)
    press(page, "Save")
    follow(page, "Students")
    follow(page, "Links")
    page.get_by_label("Who it is for").fill("Class")
    press(page, "Make the link")
    return item, page.get_by_label("Link", exact=True).input_value()


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def check(page):
    for formula in page.locator(".formula:visible").all():
        if formula.evaluate("each => each.scrollWidth > each.clientWidth"):
            expect(formula).to_have_attribute("tabindex", "0")
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH, page.url
    violations = Axe().run(page, options=RULES).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"][:100]) for each in violations] == [], page.url


def test_maths_is_typed_with_keys_and_read_on_a_phone(site, page, student):
    item, link = make_link(site, page, "An answer, then an explanation")
    student.goto(link)
    answer = student.get_by_label("Your answer")
    answer.tap()
    answer.press_sequentially("r7")
    answer.press("ArrowLeft")
    answer.evaluate("box => box.addEventListener('blur', () => (window.lostFocus = true))")
    tap(student, "Less than or equal to")
    student.keyboard.type("+")
    expect(answer).to_have_value("r≤+7")
    assert not student.evaluate("window.lostFocus")

    sizes = [key.bounding_box() for key in student.locator(".maths-keys button").all()]
    assert len({size["y"] for size in sizes}) == 1
    assert all(size["height"] >= 44 and size["width"] >= 35 for size in sizes)
    check(student)
    tap(student, "Continue")

    box = student.get_by_label("Your explanation")
    box.fill(TYPED_MATHS)
    tap(student, "Send")
    expect(student.locator(".lines .proctor:not(.thinking)")).to_have_count(2)
    said = student.locator(".lines .student .text")
    expect(said.locator(".fraction")).to_have_count(3)
    copied = said.evaluate("text => (getSelection().selectAllChildren(text), getSelection().toString())")
    assert copied == TYPED_MATHS

    # The form has been swapped, and what its keys type outlasts a reload.
    box.tap()
    for key in student.locator(".maths-keys button").all():
        key.tap()
    student.reload()
    expect(box).to_have_value("÷×−≤≥²√/")

    box.fill(
        rf"Short \(x^2 \le \frac{{1}}{{y}}\) and long {LONG_FORMULA} {LONG_WORD} \[{LONG_FORMULA[2:-2]}\]"
    )
    tap(student, "Send")
    expect(student.locator(".lines .proctor:not(.thinking)")).to_have_count(3)
    check(student)
    short, long, _ = student.locator(".lines .formula").all()
    assert short.get_attribute("tabindex") is None
    long.press("ArrowRight")
    expect(long).not_to_have_js_property("scrollLeft", 0)

    page.goto(f"{item}responses/")
    page.get_by_label("Initial answer").fill(LONG_WORD)
    page.get_by_label("Explanation").fill(f"{TYPED_MATHS} {LONG_FORMULA} {LONG_WORD}")
    with page.expect_navigation():
        press(page, "Partial")
    page.set_viewport_size({"width": WIDTH, "height": 640})
    check(page)
    page.goto(f"{item}conversations/")
    page.locator("tbody a").first.click()
    expect(page.locator(".lines .formula")).to_have_count(3)
    check(page)


def test_a_student_who_only_explains_writes_once(site, page, student):
    _, link = make_link(site, page, "Only an explanation")
    student.emulate_media(color_scheme="dark")
    student.goto(link)
    box = student.get_by_label("Your explanation")
    box.fill("Left by the last student")
    student.goto("about:blank")
    student.goto(link)
    expect(box).to_have_value("")

    box.fill("Rides are whole, and one more goes over")
    student.reload()
    expect(box).to_have_value("Rides are whole, and one more goes over")
    check(student)
    tap(student, "Continue")
    expect(student.locator(".lines")).to_contain_text("You have finished")
    expect(student.locator(".lines .student")).to_have_count(1)
    assert "Rides" not in student.evaluate("JSON.stringify(sessionStorage)")
    check(student)
