from django.conf import settings
from playwright.sync_api import expect

from tests.browser.conftest import Site
from tests.local.hub import Hub
from tests.processes import first_admin_link, running, site_url
from tests.services import free_port


def test_one_click_fetches_the_model_through_a_reload_and_a_restart(browser, tmp_path):
    with Hub(settings.LOCAL_MODEL) as hub:
        hub.allowance = 100_000_000
        serve = ("serve", "--port", free_port())
        variables = hub.variables(tmp_path / "models") | {
            "CDP_DATA_DIR": tmp_path / "data",
            "CDP_LOCAL_MODEL": settings.LOCAL_MODEL,
        }

        with running(*serve, **variables) as server:
            page = Site(browser, site_url(server), None).sign_up(first_admin_link(server), "Owner")
            page.goto("/models/")
            page.get_by_role("button", name="Use a model on this computer").click()
            expect(page.get_by_text("0.1 GB of 0.3 GB")).to_be_visible()
            page.reload()
            expect(page.get_by_role("progressbar", name="Downloaded")).to_be_visible()

        hub.allowance = 10**12
        with running(*serve, **variables):
            expect(page.get_by_role("heading", name="runs on this computer")).to_be_visible()
            expect(page.get_by_label("Scoring responses")).to_have_value("local")
            assert hub.sent == hub.pin.size

            page.get_by_role("button", name="Switch off").click()
            expect(page.get_by_text("It is on this computer already")).to_be_visible()
            expect(page.get_by_label("Scoring responses")).to_have_value("builtin")
        page.context.close()
