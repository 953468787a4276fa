"""Responses as callers send them, turned into the rows that a sheet would give."""

from collections import defaultdict
from typing import Annotated, Literal

from pydantic import Field

from cdp.api.errors import invalid
from cdp.api.routes.contents import ContentIn
from cdp.api.routes.items import OwnId
from datasets.columns.choices import MAX_NAME_CHARACTERS, MOST_GROUP_COLUMNS, MOST_GROUP_VALUES, MOST_RATERS
from datasets.columns.votes import majority
from datasets.importing.responses import SheetResponse
from items.models import Item

Label = Literal["correct", "partial", "incorrect"]
NameOrNone = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARACTERS)]


class ResponseIn(ContentIn):
    label: Label | None = Field(None, description="If left out, the raters' majority, where there is one.")
    external_id: OwnId = ""
    label_credit: NameOrNone = Field("", description="Who labelled it.")
    rater_labels: dict[Name, Label] = Field({}, description="Each rater's label, by name.")
    criterion_labels: dict[NameOrNone, dict[str, bool]] = Field(
        {},
        description='By rater and criterion id, whether it is met: `{"Rater 1": {"1": true}}`. '
        'Labels that your team has agreed go under the rater `""`.',
    )
    groups: dict[Name, Name] = Field(
        {}, description='Such as `{"Home language": "Spanish"}`. No model or rater sees them.'
    )


def sheet_rows(item: Item, sent: list[ResponseIn], place: str) -> list[SheetResponse]:
    """`place` makes the start of a field's name from its response's position, as `responses[{}].` does."""
    reader = _RowReader(item)
    return [reader.row(each, position + 1, place.format(position)) for position, each in enumerate(sent)]


class _RowReader:
    """Holds one request to the limits of one sheet."""

    def __init__(self, item: Item) -> None:
        id_lists = item.versions.values_list("criterion_ids", flat=True)
        self.criterion_ids = {str(each) for ids in id_lists for each in ids}
        self.raters: dict[str, set[str]] = {"rater_labels": set(), "criterion_labels": set()}
        self.spellings: dict[str, dict[str, str]] = defaultdict(dict)

    def row(self, sent: ResponseIn, number: int, place: str) -> SheetResponse:
        for field, raters in self.raters.items():
            raters.update(getattr(sent, field))
            if len(raters) > MOST_RATERS:
                raise invalid(place + field, f"That makes more than {MOST_RATERS} raters")

        if unknown := {key for ticks in sent.criterion_labels.values() for key in ticks} - self.criterion_ids:
            fault = f"The item has no criterion with the id “{min(unknown)[:20]}”"
            raise invalid(f"{place}criterion_labels", fault)

        by_majority = "label" not in sent.model_fields_set and bool(sent.rater_labels)
        return SheetResponse(
            number,
            sent.content(place),
            (majority(sent.rater_labels.values()) if by_majority else sent.label) or "",
            external_id=sent.external_id,
            label_credit=sent.label_credit,
            rater_labels=sent.rater_labels,
            criterion_labels={rater: ticks for rater, ticks in sent.criterion_labels.items() if ticks},
            groups={name: self._group(name, value, place) for name, value in sent.groups.items()},
            by_majority=by_majority,
        )

    def _group(self, name: str, value: str, place: str) -> str:
        """The value as it was first spelt, so that "spanish" and "Spanish" are one group."""
        value = self.spellings[name].setdefault(value.casefold(), value)
        if len(self.spellings) > MOST_GROUP_COLUMNS:
            raise invalid(f"{place}groups", f"That makes more than {MOST_GROUP_COLUMNS} kinds of group")
        if len(self.spellings[name]) > MOST_GROUP_VALUES:
            raise invalid(f"{place}groups.{name}", f"That makes more than {MOST_GROUP_VALUES} groups")
        return value
