"""An item's history: its recorded events, with its versions, runs and approvals among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.core.paginator import Page
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse

from cdp.ui.diff import word_diff
from cdp.ui.paging import page_of
from criteria.diffs import CriterionChange, changes
from criteria.models import Version
from items.models import Deed, Item
from scoring.models import Purpose

# One person's like events fold into one line, unless this long passed between them.
SITTING = timedelta(hours=4)
RESPONSES_A_PAGE = 100

_FIELD_NAMES = {
    "external_id": "Id",
    "asks_for": "Students write",
    "figure_description": "What the figure shows",
}


@dataclass
class HistoryEntry:
    at: datetime
    # None or empty where CDP acted by itself, or nobody was recorded.
    who: str | None
    sentence: str
    url: str = ""
    note: str = ""
    # An edit's fields, each with its text before and after.
    edits: dict[str, list[str]] = field(default_factory=dict)
    versions: tuple[Version | None, Version] | None = None
    response_ids: set[int] = field(default_factory=set)
    # Its first event's id, and one page of the responses that can be opened, as `list_responses` finds it.
    event_id: int = 0
    listed: Page | None = None
    is_open: bool = False

    @property
    def text(self) -> str:
        count = len(self.response_ids)
        return (
            self.sentence.format(responses=f"{count:,} response{pluralize(count)}")
            if count
            else self.sentence
        )

    @property
    def unlisted(self) -> int:
        return len(self.response_ids) - (self.listed.paginator.count if self.listed else 0)

    def changes(self) -> list[CriterionChange]:
        if self.versions is None:
            return [
                CriterionChange(
                    _FIELD_NAMES.get(name, name.replace("_", " ").capitalize()), word_diff(*texts)
                )
                for name, texts in self.edits.items()
            ]
        old, new = self.versions
        return changes(old.criteria if old else [], new.criteria, old.guidance if old else "", new.guidance)


def history_of(item: Item) -> list[HistoryEntry]:
    """Newest first."""
    added = HistoryEntry(item.created_at, item.created_by.name if item.created_by else None, "Added the item")
    entries = [added, *_versions(item), *_events(item), *_runs(item), *_approvals(item)]
    return _folded(sorted(entries, key=lambda entry: entry.at))[::-1]


def list_responses(request: HttpRequest, item: Item, entries: Sequence[HistoryEntry]) -> None:
    """Gives each entry a page of its responses, leaving out those that are sealed or erased."""
    visible = set(item.responses.filter(erased=False).values_list("pk", flat=True))
    for entry in entries:
        name = f"event{entry.event_id}"
        entry.listed = page_of(request, sorted(entry.response_ids & visible), RESPONSES_A_PAGE, name=name)
        entry.is_open = name in request.GET


def _folded(oldest_first: list[HistoryEntry]) -> list[HistoryEntry]:
    folded = oldest_first[:1]
    for entry in oldest_first[1:]:
        last = folded[-1]
        is_alike = entry.response_ids and (entry.sentence, entry.who) == (last.sentence, last.who)
        if is_alike and entry.at - last.at < SITTING:
            last.response_ids |= entry.response_ids
            last.at = entry.at
        else:
            folded.append(entry)
    return folded


def _events(item: Item) -> Iterator[HistoryEntry]:
    rows = item.events.order_by("pk").values_list("pk", "at", "by__name", "deed", "response_ids", "details")
    for pk, at, who, deed, response_ids, details in rows:
        sentence = Deed(deed).label
        if response_ids:
            yield HistoryEntry(at, who, sentence, response_ids=set(response_ids), event_id=pk)
        elif deed == Deed.EDITED:
            yield HistoryEntry(at, who, sentence, edits=details)
        else:
            yield HistoryEntry(at, who, sentence.format(**details))


def _versions(item: Item) -> Iterator[HistoryEntry]:
    earlier = None
    for version in item.versions.select_related("author").order_by("number"):
        yield HistoryEntry(
            version.created_at,
            version.writer,
            f"Saved version {version.number} of the criteria",
            url=reverse("version", args=[item.pk, version.number]),
            note=version.note,
            versions=(earlier, version),
        )
        earlier = version


def _runs(item: Item) -> Iterator[HistoryEntry]:
    runs = item.runs.filter(purpose__in=[Purpose.WORKING, Purpose.SEALED]).order_by("pk")
    for run in (
        runs.select_related("job__created_by").prefetch_related("version").defer("prompt", "frozen_rubric")
    ):
        starter = run.job.created_by
        if run.purpose == Purpose.SEALED:
            sentence, url = "Took a look at the sealed set", reverse("sealed_set", args=[item.pk])
        else:
            sentence, url = f"Started run {run.number}", run.get_absolute_url()
        note = f"{run.version}, scored by {run.scorer_name}"
        yield HistoryEntry(run.job.created_at, starter.name if starter else None, sentence, url, note)


def _approvals(item: Item) -> Iterator[HistoryEntry]:
    rows = item.approvals.values_list(
        "pk", "created_at", "approved_by__name", "run__version__number", "reason"
    )
    for pk, at, who, number, reason in rows:
        note = f"Not confirmed: {reason}" if reason else ""
        yield HistoryEntry(at, who, f"Approved version {number}", reverse("report", args=[pk]), note)
