"""The page for a request that failed."""

import logging
import sys

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext

from cdp import disk

logger = logging.getLogger(__name__)


def server_error(request: HttpRequest) -> HttpResponse:
    """Names a full or read-only disk. It is drawn without the request, which would need the database."""
    trouble = disk.trouble_behind(sys.exception(), settings.DATA_DIR)
    if trouble is None:
        return HttpResponse(render_to_string("500.html", {"cause": ""}), status=500)

    logger.error(trouble.advice)
    cause = gettext("The server’s disk is %(state)s, so nothing can be saved. Tell whoever runs this site.")
    cause %= {"state": trouble.name}
    if request.headers.get("HX-Request"):
        # The page shows a refusal's sentence, and keeps what was typed.
        return HttpResponse(cause, "text/plain; charset=utf-8", status=409)
    return HttpResponse(render_to_string("500.html", {"cause": cause}), status=503)
