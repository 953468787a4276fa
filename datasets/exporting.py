from collections.abc import Iterable, Sequence
from typing import Any

from django.http import Http404, HttpResponse

from cdp.ui.downloads import download
from datasets.content import Content
from datasets.sheets.export import content_cells, content_headings, to_csv, to_xlsx

_WRITERS = {"csv": to_csv, "xlsx": to_xlsx}


def sheet_download(
    name: str, extension: str, headings: list[str], rows: Iterable[Sequence[Any]]
) -> HttpResponse:
    if extension not in _WRITERS:
        raise Http404
    return download(_WRITERS[extension](headings, list(rows)), name, extension)


def responses_download(
    name: str, extension: str, more_headings: list[str], rows: Sequence[tuple[Content, Sequence[Any]]]
) -> HttpResponse:
    """Downloads a sheet whose rows each start with a response, in the columns that the importer reads."""
    headings = content_headings([content for content, _ in rows])
    cells = ([*content_cells(content, headings), *more] for content, more in rows)
    return sheet_download(name, extension, headings + more_headings, cells)
