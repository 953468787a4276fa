"""Reading an item bundle, and storing what it holds."""

from dataclasses import asdict
from io import BytesIO

import pydantic
from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from cdp.text.decoding import decode
from cdp.transfer.bundle_format import Bundle, ResponsePart, ResultPart, RunPart
from cdp.transfer.bundle_size import is_hollow, unpack
from criteria.identity import CriterionHistory
from criteria.models import Version
from criteria.rubric import Rubric
from datasets.models import Response
from datasets.sheets.table import MAX_UPLOAD_BYTES
from datasets.similarity.checks import request_check
from items.events import record, record_responses
from items.figures import read_figure
from items.models import Comment, Deed, Item
from items.shelving import add_tags
from scoring.engines.verdicts import Verdict
from scoring.models import Purpose, Result, Run
from scoring.results.tally import Tally
from scoring.runs import data_key

# Each result is stored with a copy of its response's text, which the bundle holds only once.
SCORED_CHARACTERS = 100_000_000
SCORED_CHARACTERS_A_BYTE = 20


def read_bundle(data: bytes) -> Bundle:
    """Reads an uploaded bundle. Refuses one that is damaged, too large or from a newer CDP."""
    if len(data) > MAX_UPLOAD_BYTES:
        raise Refusal("The file is larger than 20 MB. Export the item again without its runs.", "too_large")
    text = unpack(data) if data.startswith(b"\x1f\x8b") else decode(data).encode()
    if is_hollow(text):
        raise Refusal("This is not an item bundle: most of its records are empty or unknown.", "not_a_bundle")

    bundle = _parse(text)
    if bundle.scored_characters > SCORED_CHARACTERS + SCORED_CHARACTERS_A_BYTE * len(text):
        raise Refusal(
            "The bundle holds more than can be imported at once. Export the item again without its runs.",
            "too_large",
        )
    return bundle


def _parse(text: bytes) -> Bundle:
    try:
        return Bundle.model_validate_json(text)
    except pydantic.ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] == "json_invalid" or first["loc"] == ("format",):
            raise Refusal(
                "This is not an item bundle. Make one with Export, on an item's page.", "not_a_bundle"
            ) from None
        if first["loc"] == ("version",):
            raise Refusal("This bundle is from a newer CDP. Upgrade to open it.", "newer_bundle") from None
        raise Refusal(
            f"The bundle is damaged at {'/'.join(map(str, first['loc']))}: {first['msg']}.", "damaged"
        ) from None


@transaction.atomic
def import_bundle(workspace: Workspace, bundle: Bundle, *, by: User | None) -> Item:
    """Stores the bundle as a new item, with its versions, responses and runs."""
    require_role(by, workspace.pk)

    figure = None
    if bundle.item.picture and bundle.item.figure_description:
        figure = read_figure(BytesIO(bundle.item.picture))
        figure.save()

    fields = bundle.item.model_dump(exclude={"picture"})
    if workspace.items.filter(title=bundle.item.title).exists():
        fields["title"] = f"{bundle.item.title[:189]} (imported)"
    # An own id names one item in a workspace, and the one that is here keeps it.
    workspace.lock()
    if workspace.items.filter(external_id=bundle.item.external_id).exists():
        fields["external_id"] = ""
    item = workspace.items.create(**fields, figure=figure, created_by=by)
    record(item, Deed.UNBUNDLED, by=by)
    Comment.objects.bulk_create(Comment(item=item, **each.model_dump()) for each in bundle.comments)
    if bundle.tags:
        add_tags(workspace, [item.pk], bundle.tags, by=by)

    versions = {}
    history = CriterionHistory()
    for number, described in enumerate(bundle.versions, 1):
        ids = history.add(described.criteria, described.criterion_ids or None)
        versions[number] = item.versions.create(
            number=number, **described.model_dump() | {"criterion_ids": ids}
        )
        item.versions.filter(number=number).update(created_at=described.created_at)

    tested = {result.response_index for run in bundle.runs for result in run.results}
    responses = [
        _response(item, each, versions, index in tested) for index, each in enumerate(bundle.responses)
    ]
    Response.objects.bulk_create(responses, batch_size=1000)
    record_responses(item, Deed.IMPORTED, [response.pk for response in responses], by=by)

    for run in bundle.runs:
        _add_run(item, run, versions[run.version_number], responses)
    request_check(item)
    return item


def _response(item: Item, part: ResponsePart, versions: dict[int, Version], was_tested: bool) -> Response:
    fields = part.model_dump(exclude={"labelled_under_version", "criteria_labelled_under_version"})
    response = Response(item=item, **fields)
    response.set_content(part.content)
    response.labelled_under = versions.get(part.labelled_under_version or 0)
    response.criteria_labelled_under = versions.get(part.criteria_labelled_under_version or 0)
    response.exposed |= was_tested
    if part.archived_at and not part.content.length:
        response.erased = True
        response.text_key = response.fingerprint = response.first_fingerprint = ""
    return response


def _add_run(item: Item, part: RunPart, version: Version, responses: list[Response]) -> None:
    job = Job.objects.create(
        workspace=item.workspace, item=item, kind="scoring", state=Job.State.DONE, cost=None
    )
    Job.objects.filter(pk=job.pk).update(created_at=part.started_at)

    results = [
        _result(position, each, responses[each.response_index]) for position, each in enumerate(part.results)
    ]
    rubric = Rubric(
        part.problem,
        part.answer,
        tuple(version.criteria),
        version.guidance,
        part.figure_description,
        part.language,
        part.asks_for,
    )
    run = Run.objects.create(
        item=item,
        job=job,
        version=version,
        number=item.runs.filter(purpose=part.purpose).count() + 1,
        item_revision=0,
        frozen_rubric=asdict(rubric),
        data_key=data_key((result.text_key, result.label) for result in results),
        revealed=part.purpose == Purpose.SEALED,
        **part.model_dump(
            include={
                "purpose",
                "engine_name",
                "model_names",
                "prompt",
                "settings",
                "target_values",
                "learned",
            }
        ),
    )

    for result in results:
        result.run = run
    Result.objects.bulk_create(results, batch_size=1000)
    Tally(run).store()


def _result(position: int, part: ResultPart, response: Response) -> Result:
    fields = part.model_dump(exclude={"response_index", "earlier_text", "verdicts"})
    result = Result(position=position, response=response, origin=response.origin, **fields)
    result.set_content((part.earlier_text or response).content)
    if response.erased:
        result.text_key = ""
    if part.verdicts:
        result.set_verdicts(
            [Verdict(quote=each.quote, reason=each.reason, met=each.met) for each in part.verdicts]
        )
    return result
