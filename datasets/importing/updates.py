"""What a second import changes in a response that is already here."""

from copy import copy
from dataclasses import dataclass, field

from django.db.models import Q

from cdp.accounts.models import User
from criteria.models import Version
from datasets.columns.votes import majority
from datasets.importing.responses import SheetResponse
from datasets.models import OPTIONAL_FIELDS, Embedding, Response
from datasets.sheets.errors import SheetError, quoted
from datasets.similarity.checks import request_check
from items.editing import mark_revised
from items.events import record_responses
from items.models import Deed, Item

ROWS_AT_ONCE = 1000
_UPDATED_FIELDS = [
    *("initial_answer", "explanation", "follow_ups", "text_key", "fingerprint", "first_fingerprint"),
    *("label", "labelled_by", "labeller_name", "labelled_under", "criteria_labelled_under"),
    *("edition", "edited_here", *OPTIONAL_FIELDS),
]
_NAMES = {
    "external_id": "own id",
    "rater_labels": "raters' labels",
    "criterion_labels": "labels for criteria",
    "groups": "groups",
    "label_credit": "credit",
}


@dataclass
class ResponseUpdate:
    """A stored response as a row would leave it, not yet saved. `changes` names what differs."""

    row: SheetResponse
    response: Response
    label_before: str
    changes: list[str] = field(default_factory=list)
    # The row says otherwise than a response that was edited here, whichever of them stands.
    contradicts_edit: bool = False

    @property
    def is_reworded(self) -> bool:
        return "text" in self.changes

    @property
    def is_relabelled(self) -> bool:
        return "label" in self.changes


def check_ids(rows: list[SheetResponse]) -> None:
    """Refuses two rows for one item that have the same own id."""
    first: dict[str, SheetResponse] = {}
    for row in rows:
        if row.external_id and first.setdefault(row.external_id, row) is not row:
            raise SheetError(
                f"Rows {first[row.external_id].row} and {row.row} both have the id "
                f"{quoted(row.external_id)}. Give each response its own, or leave the ids out."
            )


def plan_update(
    response: Response, row: SheetResponse, *, by_id: bool, replace_edits: bool
) -> ResponseUpdate:
    """Applies the row to a copy of the response. A blank cell or a missing column changes nothing.

    Only a row that names the response `by_id` replaces its text or its label. A response that was edited
    here keeps all that it has, unless `replace_edits`.
    """
    update = _applied(copy(response), row, by_id=by_id)
    if not response.edited_here:
        return update

    # A label that a person took away is an edit too.
    is_relabelled = update.is_relabelled and (by_id or update.label_before)
    if not (update.is_reworded or is_relabelled or _cells(response) - _cells(update.response)):
        return update

    if not replace_edits:
        update = _applied(copy(response), _what_it_lacks(response, row), by_id=False)
    elif by_id and row.label and not row.by_majority:
        update.response.edited_here = False
    update.contradicts_edit = True
    return update


def _applied(response: Response, row: SheetResponse, *, by_id: bool) -> ResponseUpdate:
    update = ResponseUpdate(row, response, response.label)
    before = {name: getattr(response, name) for name in _NAMES}
    fingerprint = row.content.fingerprint

    if by_id and row.content.text_key != response.text_key:
        response.reword(row.content)
        response.first_fingerprint = fingerprint
        update.changes.append("text")

    response.external_id = row.external_id or response.external_id
    response.groups = {**response.groups, **row.groups}
    # Labels stand only for the words that they were given to.
    if fingerprint == response.fingerprint:
        _take_labels(response, row, may_relabel=by_id or not response.label)

    if response.label != update.label_before:
        update.changes.append("label")
    update.changes += [_NAMES[name] for name, value in before.items() if getattr(response, name) != value]
    return update


def _cells(response: Response) -> set[tuple[object, ...]]:
    """Each value in its optional columns, with where it is."""
    by_criterion = response.criterion_labels.items()
    return {
        *([("credit", response.label_credit)] if response.label_credit else []),
        *(("rater", *each) for each in response.rater_labels.items()),
        *(("group", *each) for each in response.groups.items()),
        *(("criterion", rater, *each) for rater, ticks in by_criterion for each in ticks.items()),
    }


def _what_it_lacks(response: Response, row: SheetResponse) -> SheetResponse:
    """The row with no label, and with the response's own value wherever both have one."""
    if row.content.fingerprint not in (response.fingerprint, response.first_fingerprint):
        # It may be another student's.
        return SheetResponse(row.row, row.content, "", external_id=row.external_id)

    return row._replace(
        label="",
        by_majority=False,
        label_credit=response.label_credit or row.label_credit,
        rater_labels={**row.rater_labels, **response.rater_labels},
        criterion_labels={
            rater: {**ticks, **response.criterion_labels.get(rater, {})}
            for rater, ticks in row.criterion_labels.items()
        },
        groups={**row.groups, **response.groups},
    )


def _take_labels(response: Response, row: SheetResponse, *, may_relabel: bool) -> None:
    rater_labels = {**response.rater_labels, **row.rater_labels}
    if may_relabel and not row.by_majority:
        response.label = row.label or response.label
    # While the raters' labels stand, so does whatever was settled here.
    elif may_relabel and rater_labels != response.rater_labels:
        response.label = majority(rater_labels.values()) or ""

    response.rater_labels = rater_labels
    response.label_credit = row.label_credit or response.label_credit
    response.criterion_labels = response.criterion_labels | {
        rater: {**response.criterion_labels.get(rater, {}), **ticks}
        for rater, ticks in row.criterion_labels.items()
    }


def store_updates(
    item: Item, updates: list[ResponseUpdate], version: Version | None, by: User | None
) -> None:
    """Saves planned updates. Call it under the item's lock."""
    for update in updates:
        response = update.response
        response.edition += 1
        if _NAMES["criterion_labels"] in update.changes:
            response.criteria_labelled_under = version if response.criterion_labels else None
        if update.is_relabelled:
            response.labelled_by = by if response.label else None
            response.labelled_under = version if response.label else None
        if update.is_relabelled or ("credit" in update.changes and response.label == update.row.label):
            response.labeller_name = update.row.labeller if response.label else ""

    # As an upsert this is many times quicker than bulk_update.
    Response.with_sealed.bulk_create(
        [update.response for update in updates],
        batch_size=ROWS_AT_ONCE,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=_UPDATED_FIELDS,
    )

    record_responses(item, Deed.UPDATED, [update.response.pk for update in updates], by=by)
    _forget_likeness(item, [update.response.pk for update in updates if update.is_reworded])
    if any(each.is_relabelled or (each.is_reworded and each.response.label) for each in updates):
        mark_revised(item)


def _forget_likeness(item: Item, ids: list[int]) -> None:
    for start in range(0, len(ids), ROWS_AT_ONCE):
        some = ids[start : start + ROWS_AT_ONCE]
        Embedding.objects.filter(response__in=some).delete()
        item.pairs.filter(Q(first__in=some) | Q(second__in=some)).delete()
    if ids:
        request_check(item)
