"""Lets tests compare a page's text without knowing where its template breaks lines."""

import re
from html.parser import HTMLParser

_VERBATIM = r'<pre\b.*?</pre>|<textarea\b.*?</textarea>|<span class="text">.*?</span>|="[^"]*"'
_BLOCK_TAG = r"</?(?:p|h[1-3]|div|li|dt|dd|tr|th|td|option|button|summary)\b[^<>]*>"
_SPACE = r"[ \n]"


def collapsed(html: str) -> str:
    """The page less the white space that a browser ignores. Typed text and attributes keep theirs."""

    def tidy(found):
        return found["verbatim"] or found["block"] or " "

    return re.sub(
        rf"(?P<verbatim>{_VERBATIM})|{_SPACE}*(?P<block>{_BLOCK_TAG}){_SPACE}*|{_SPACE}+",
        tidy,
        html,
        flags=re.DOTALL,
    )


def collapsing_middleware(get_response):
    """Collapses the `text` of each page that the test client gets. Its `content` stays as it was sent."""

    def middleware(request):
        response = get_response(request)
        if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
            response.text = collapsed(response.text)
        return response

    return middleware


class _Fields(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.sent = {}
        self.menu = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self.menu = self.sent.setdefault(given["name"], [])
            self.is_first = True
        elif tag == "option" and (self.is_first or "selected" in given):
            self.menu[len(self.menu) - (not self.is_first) :] = [given["value"]]
            self.is_first = False
        elif tag == "input" and "name" in given and (given.get("type") != "checkbox" or "checked" in given):
            self.sent.setdefault(given["name"], []).append(given.get("value", "on"))


def form_fields(html: str) -> dict[str, list[str]]:
    """What a browser would send of the named inputs and menus."""
    return _Fields(html).sent
