"""A class's whole homework, from the pasted list to the last pupil on a shared device."""

import re
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import follow, invite, press
from tests.browser.test_accessibility import LOOKS, RULES
from tests.factories import CRITERIA
from tests.processes import cdp
from tests.proctor.scripts import CLEAN, models

REGISTER = "Surname\tForename\nQuill\tAda\nTolley\tBram\n" + "".join(f"{n}\tSeat\n" for n in range(3, 31))
TITLES = ["Fair rides", "Ferry tickets", "Sharing credits"]
APPROVE_A_BANK = f"""
from cdp.accounts.models import Workspace
from cdp.connections.choices import available_models
from scoring.signoff.approval import approve
from tests.factories import fill, make_item, run_now
from tests.services import wait_until

workspace = Workspace.objects.latest("pk")
for title in {TITLES}:
    item = make_item(workspace, title=title, grade="7")
    fill(item, 1)
    run_now(item, available_models()[0])
    wait_until(lambda: item.runs.filter(job__state="done").exclude(readiness="").exists())
    approve(item.runs.get(), reason="For a pilot", by=workspace.memberships.get().user)
"""


def check(page):
    page.wait_for_load_state()
    size = page.viewport_size
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        found = Axe().run(page, options=RULES).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    page.set_viewport_size(size)


def make_class_and_set_work(teacher):
    """Returns the pupils' link."""
    teacher.get_by_label("Name of the class").fill("9B")
    teacher.get_by_label("Pupils").fill(REGISTER)
    check(teacher)
    press(teacher, "Make the class")
    expect(teacher.get_by_role("heading", name="30 pupils")).to_be_visible()
    check(teacher)

    follow(teacher, "Set work")
    teacher.wait_for_load_state()
    teacher.get_by_role("checkbox", name=TITLES[2]).check()
    teacher.get_by_role("searchbox").fill("fair")
    expect(teacher.get_by_role("checkbox")).to_have_count(1)
    teacher.get_by_role("checkbox", name=TITLES[0]).check()
    teacher.get_by_role("searchbox").fill("")
    expect(teacher.get_by_role("checkbox", checked=True)).to_have_count(2)
    teacher.get_by_role("checkbox", name=TITLES[1]).check()
    expect(teacher.locator("#chosen li")).to_contain_text([TITLES[2], *TITLES[:2]])
    expect(teacher.get_by_label("Time zone")).to_have_value(re.compile("Asia/(Kolkata|Calcutta)"))

    teacher.get_by_text("Problem and criteria").first.click()
    expect(teacher.get_by_text(CRITERIA[0]).first).to_be_visible()
    check(teacher)
    press(teacher, "Set for 9B")
    return teacher.get_by_label("Link for pupils").input_value()


def enter(pupil, code):
    pupil.get_by_label("Your code").fill(code)
    press(pupil, "Continue")


def answer(pupil):
    pupil.get_by_label("Your answer").fill("7")
    press(pupil, "Continue")


def say(pupil, text):
    pupil.get_by_label("Your explanation").fill(text)
    press(pupil, "Send")
    expect(pupil.locator(".lines .student").last).to_contain_text(text)
    expect(pupil.locator(".thinking")).to_have_count(0)


def test_a_class_is_set_homework_and_does_it(site, page):
    seeding = cdp("shell", "-c", APPROVE_A_BANK, PYTHONPATH=Path(__file__).parents[3], **site.variables)
    assert seeding.returncode == 0, seeding.stderr
    site.provider.script = models(CLEAN)
    signed_up = invite(site, page, "Teacher", "Teacher")
    teacher = site.visitor(storage_state=signed_up.context.storage_state(), timezone_id="Asia/Kolkata")
    teacher.goto("/")
    link = make_class_and_set_work(teacher)
    follow(teacher, "Change")
    check(teacher)
    follow(teacher, "Slips")
    expect(teacher.locator(".slips li")).to_have_count(30)
    adas_code, brams_code, *_ = teacher.locator(".code").all_inner_texts()
    check(teacher)

    at_school = site.visitor()
    at_school.goto(link)
    enter(at_school, "DDDDD-DDDDD")
    expect(at_school.get_by_text("That code is not right")).to_be_visible()
    check(at_school)
    enter(at_school, adas_code.lower().replace("-", " "))
    check(at_school)
    follow(at_school, "Start")
    check(at_school)
    answer(at_school)
    say(at_school, "Bram said rides are whole")
    at_school.get_by_label("Your explanation").fill("Half a thought")
    first_problem = at_school.url
    follow(at_school, "Problem 1 of 3")
    follow(at_school, "Start")
    at_school.get_by_label("Your answer").fill("About 7")
    second_problem = at_school.url
    at_school.goto(first_problem)
    expect(at_school.get_by_label("Your explanation")).to_have_value("Half a thought")
    at_school.goto(second_problem)
    expect(at_school.get_by_label("Your answer")).to_have_value("About 7")
    press(at_school, "Not you?")
    expect(at_school.get_by_label("Your code")).to_be_visible()
    at_school.go_back()
    expect(at_school.get_by_label("Your code")).to_be_visible()
    assert "Half a thought" not in at_school.evaluate("JSON.stringify(sessionStorage)")

    enter(at_school, brams_code)
    follow(at_school, "Start")
    answer(at_school)
    expect(at_school.get_by_label("Your explanation")).to_be_empty()
    expect(at_school.locator(".lines .student")).to_have_count(0)

    at_home = site.visitor(viewport={"width": 375, "height": 700})
    at_home.goto("/go/")
    enter(at_home, adas_code)
    follow(at_home, "Your assignments")
    check(at_home)
    at_home.get_by_role("listitem").get_by_role("link").click()
    follow(at_home, "Carry on")
    expect(at_home.get_by_text("Bram said rides are whole")).to_be_visible()
    say(at_home, "Eight goes over")
    expect(at_home.locator(".progress")).to_contain_text("● 1")
    check(at_home)
    for number in (2, 3):
        follow(at_home, "Next problem")
        expect(at_home.get_by_text(f"Problem {number} of 3")).to_be_visible()
        answer(at_home)
        say(at_home, "Rides are whole, and eight goes over")
    expect(at_home.get_by_text("That was the last problem")).to_be_visible()
    at_home.reload()
    expect(at_home.get_by_label("Your code")).to_be_visible()

    follow(teacher, "9B")
    expect(teacher.get_by_text("2 of 30 started")).to_be_visible()
    home = teacher.url
    for address in (home, f"{home}pupils/", f"{home}settings/"):
        teacher.goto(address)
        check(teacher)

    page.goto(f"{home}pupils/")
    follow(page, "Change Ada Quill")
    check(page)
    follow(page, "Erase")
    expect(page.get_by_text("3 conversations")).to_be_visible()
    check(page)
    press(page, "Erase for good")
    expect(page.get_by_text("The pupil is erased")).to_be_visible()
