"""A Spanish item, from its form to a pupil's phone, whose browser asks for English."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.steps import follow, import_rows, press, write_item
from tests.browser.test_accessibility import RULES
from tests.languages.test_rewriting import rewriter
from tests.proctor.scripts import models

PHONE = {"width": 375, "height": 667}
QUESTION = "¿Puedes explicar lo que hiciste?"


def check(page, language):
    assert page.locator("html").get_attribute("lang") == language
    violations = Axe().run(page, options=RULES).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def approve_in_spanish(page):
    write_item(page)
    import_rows(page, 1)
    item = page.url.removesuffix("responses/")
    page.goto(f"{item}edit/")
    page.get_by_label("Problem").fill(
        "Tienes 39 créditos y cada vuelta cuesta 5. ¿Cuántas vueltas puedes dar?"
    )
    page.get_by_label("Language").select_option("Spanish")
    check(page, "en-GB")
    with page.expect_navigation():
        press(page, "Save")

    page.goto(f"{item}runs/")
    page.get_by_label("Scorer", exact=True).select_option("builtin")
    expect(page.locator("#estimate")).to_contain_text("works only in English")
    check(page, "en-GB")
    page.get_by_label("Scorer", exact=True).select_option(index=0)
    press(page, "Run the scorer")
    expect(page.get_by_label("Criterion 2")).to_be_visible()
    expect(page.locator(".job")).to_have_count(0)

    page.goto(f"{item}stability/")
    press(page, "Rewrite and score a sample")
    page.get_by_text("In learner English: 0 of 3 flipped").click()
    expect(page.get_by_text("I am think I guessed")).to_be_visible()
    check(page, "en-GB")

    page.goto(f"{item}approval/")
    page.get_by_label("Why approve it unconfirmed?").fill("A pilot")
    with page.expect_navigation():
        press(page, "Approve")


def set_work(page):
    """Returns the assignment's link, and its one pupil's code."""
    follow(page, "Classes")
    page.get_by_label("Name of the class").fill("8A")
    page.get_by_label("Pupils").fill("1")
    press(page, "Make the class")
    follow(page, "Set work")
    page.get_by_role("checkbox", name="Rides").check()
    page.get_by_label("Title").fill("Tarea")
    press(page, "Set for 8A")
    link = page.get_by_label("Link for pupils").input_value()
    follow(page, "Slips")
    return link, page.locator(".slips .code").inner_text()


def test_a_spanish_pupil_on_a_phone(site, page):
    site.provider.script = models(QUESTION, scorer=rewriter)
    approve_in_spanish(page)
    link, code = set_work(page)

    pupil = site.visitor(viewport=PHONE, is_mobile=True, has_touch=True, locale="en-US")
    pupil.goto(link)
    press(pupil, "Continuar")
    expect(pupil.get_by_text("Primero escribe tu código.")).to_be_visible()
    check(pupil, "es")
    pupil.get_by_label("Tu código").fill(code)
    press(pupil, "Continuar")
    expect(pupil.get_by_text("Problema 1")).to_be_visible()
    check(pupil, "es")

    follow(pupil, "Empezar")
    pupil.get_by_label("Tu respuesta").fill("7")
    check(pupil, "es")
    press(pupil, "Continuar")
    expect(pupil.get_by_text("¿Cómo llegaste a tu respuesta?")).to_be_visible()
    press(pupil, "Enviar")
    expect(pupil.get_by_text("Primero escribe algo.")).to_be_visible()
    pupil.get_by_label("Tu explicación").fill("Dividí 39 entre 5")
    press(pupil, "Enviar")
    expect(pupil.locator(".lines .proctor").last).to_contain_text(QUESTION)
    check(pupil, "es")

    # The scripted scorer goes by these two English words.
    pupil.get_by_label("Tu explicación").fill("Las vueltas son enteras (whole) y con otra me paso (over)")
    press(pupil, "Enviar")
    expect(pupil.locator(".lines")).to_contain_text("Gracias por explicar tu razonamiento.")
    expect(pupil.get_by_text("Ese fue el último problema.")).to_be_visible()
    check(pupil, "es")
