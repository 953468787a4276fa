import pytest
from django.contrib.staticfiles import finders

from cdp.ui.maths import render


def picture(browser, latex):
    with browser.new_page() as page:
        page.set_content("<!doctype html>" + render(rf"\({latex}\)"))
        page.add_style_tag(path=finders.find("css/base.css"))
        # With its glyphs hidden, a formula shows only its lines.
        page.add_style_tag(content="mi, mn, mo { visibility: hidden; }")
        return page.screenshot()


@pytest.mark.parametrize(
    "latex",
    [
        r"\cancel{5}x",
        r"\bcancel{5}x",
        r"\xcancel{5}x",
        r"\sout{5}x",
        r"\boxed{5}x",
        r"0.\overline{36}",
        r"\underline{5}6",
        r"\begin{array}{r}12\\+3\\\hline 15\end{array}",
        r"\begin{array}{c|c}x&y\end{array}",
    ],
)
def test_a_formulas_lines_are_drawn(browser, latex):
    assert "<math" in render(rf"\({latex}\)")
    assert picture(browser, latex) != picture(browser, "5x")
