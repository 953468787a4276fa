from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.http import Http404, HttpResponse

from cdp.ui.downloads import download
from datasets.columns.blind import add_blind_labels
from datasets.columns.exporting import optional_cells, optional_headings
from datasets.content import Content
from datasets.importing.sources import SOURCE_HEADINGS
from datasets.models import Response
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


def response_sheet(
    responses: Sequence[Response], criterion_ids_by_item: Mapping[int, Sequence[int]]
) -> tuple[list[str], list[list[Any]]]:
    """The headings, and a row for each response, that import reads back. Prefetch `labelled_by`."""
    add_blind_labels(responses)
    text_headings = content_headings(response.content for response in responses)
    optional = [optional_cells(each, criterion_ids_by_item.get(each.item_id, ())) for each in responses]
    more_headings = optional_headings(optional)

    rows = [
        [
            *content_cells(each.content, text_headings),
            *(each.label, each.origin, each.drafted_by, each.labeller, str(each.lineage)),
            *(cells.get(heading, "") for heading in more_headings),
        ]
        for each, cells in zip(responses, optional, strict=True)
    ]
    return [*text_headings, "label", *SOURCE_HEADINGS, *more_headings], rows
