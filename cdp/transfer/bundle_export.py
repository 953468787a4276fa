"""Writing an item, with its history, as one file."""

import gzip

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.transfer.bundle_format import (
    Bundle,
    CommentPart,
    ItemPart,
    ResponsePart,
    ResultPart,
    RunPart,
    VersionPart,
)
from datasets.columns.blind import add_blind_labels
from datasets.models import Response
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.models import Item
from scoring.models import Purpose, Run
from scoring.signoff.confirmation import reveal


def export_bundle(item: Item, *, with_runs: bool = True) -> tuple[bytes, str]:
    """Returns the file and its extension. Sealed responses, and runs on them, stay out until revealed."""
    described = ItemPart.model_validate(item)
    described.picture = bytes(item.figure.content) if item.figure else None

    versions = list(item.versions.select_related("author").order_by("number"))
    for version in versions:
        version.author_name = version.writer

    responses = list(item.responses.prefetch_related("labelled_by").order_by("pk"))
    add_blind_labels(responses)
    numbers = {version.pk: version.number for version in versions}
    places = {response.pk: (index, response.text_key) for index, response in enumerate(responses)}
    runs = item.runs.filter(purpose__in=[Purpose.WORKING, Purpose.SEALED]).select_related("job", "version")

    bundle = Bundle(
        format="cdp-item",
        version=1,
        item=described,
        versions=[VersionPart.model_validate(version) for version in versions],
        responses=[_response(response, numbers) for response in responses],
        runs=[_run(run, places) for run in runs.order_by("pk") if with_runs and not run.is_sealed],
        tags=[tag.name for tag in item.tags.all()],
        comments=_comments(item),
    )
    data = bundle.model_dump_json(exclude_defaults=True).encode()
    return (data, "json") if len(data) <= MAX_UPLOAD_BYTES else (gzip.compress(data, 6), "json.gz")


def reveal_and_export(item: Item, *, sealed_seen: int, by: User) -> tuple[bytes, str]:
    """Exports the item with its sealed responses. Whoever takes them has seen them, so they are revealed."""
    require_role(by, item.workspace_id)
    reveal(item, sealed_seen=sealed_seen, by=by)
    return export_bundle(item)


def _comments(item: Item) -> list[CommentPart]:
    return [
        CommentPart(text=comment.text, author_name=comment.writer, created_at=comment.created_at)
        for comment in item.comments.exclude(text="").select_related("author").reverse()
    ]


def _response(response: Response, numbers: dict[int, int]) -> ResponsePart:
    part = ResponsePart.model_validate(response)
    part.labeller_name = response.labeller
    part.labelled_under_version = numbers.get(response.labelled_under_id or 0)
    part.criteria_labelled_under_version = numbers.get(response.criteria_labelled_under_id or 0)
    return part


def _run(run: Run, places: dict[int, tuple[int, str]]) -> RunPart:
    results = []
    for row in run.results.values():
        index, text_key = places[row["response_id"]]
        earlier = None if row["text_key"] == text_key else row
        results.append(ResultPart.model_validate(row | {"response_index": index, "earlier_text": earlier}))
    more = {"version_number": run.version.number, "started_at": run.job.created_at, "results": results}
    return RunPart.model_validate(vars(run) | run.frozen_rubric | more)
