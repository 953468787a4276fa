"""Lets tests compare a page's text without knowing where its template breaks lines."""

import re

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
