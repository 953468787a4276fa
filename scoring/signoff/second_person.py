"""Who wrote what a run tested, and so who is left to approve it where a second person must."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.text import get_text_list

from cdp.accounts.models import User, Workspace
from criteria.models import Version
from items.editing import SEEN_BY_MODELS
from items.models import Deed, Event
from items.shelving import creators_of
from scoring.models import Approval, Run

# Students see the picture, though models see only its description.
_WORDING = [*SEEN_BY_MODELS, "figure"]


@dataclass(frozen=True)
class Signatories:
    writers: list[User]
    # The workspace's other creators and admins.
    others: list[User]

    @property
    def written_by(self) -> str:
        return str(get_text_list([person.name for person in self.writers], "and"))

    @property
    def waits_for(self) -> str:
        """Who can approve, to finish "Waits for ..."."""
        if not 1 <= len(self.others) <= 3:
            return "a second person"
        return str(get_text_list([person.name for person in self.others], "or"))


def signatories_of(run: Run) -> Signatories:
    return signatories_of_each(run.item.workspace, [run])[run.item_id]


def signatories_of_each(workspace: Workspace, runs: Sequence[Run]) -> dict[int, Signatories]:
    """By item id, in a fixed number of queries. Give one run an item, with its item loaded."""
    criteria_writers = _criteria_writers(runs)
    wording_writers = _wording_writers(runs)
    ids = {run.item_id: criteria_writers[run.item_id] | wording_writers[run.item_id] for run in runs}

    people = list(User.objects.filter(pk__in=set().union(*ids.values()) - {None}).order_by("name", "pk"))
    creators = list(creators_of(workspace))
    return {
        item_id: Signatories(
            writers=[person for person in people if person.pk in writer_ids],
            others=[person for person in creators if person.pk not in writer_ids],
        )
        for item_id, writer_ids in ids.items()
    }


def _criteria_writers(runs: Sequence[Run]) -> dict[int, set[int | None]]:
    """Those who saved a version in the tested words, so that restoring one hides nobody."""
    by_item = {run.item_id: run for run in runs}
    writers = defaultdict(set)
    for version in Version.objects.filter(item__in=by_item):
        run = by_item[version.item_id]
        if (tuple(version.criteria), version.guidance) == (run.rubric.criteria, run.rubric.guidance):
            # A version with no author came in a file, with the item.
            writers[version.item_id].add(version.author_id or run.item.created_by_id)
    return writers


def _wording_writers(runs: Sequence[Run]) -> dict[int, set[int | None]]:
    """Those who added the item or edited its wording, since a second person last approved it."""
    item_ids = [run.item_id for run in runs]
    seconded = Approval.objects.filter(item__in=item_ids, evidence__by_second_person=True).order_by("pk")
    seconded_at: dict[int, datetime] = dict(seconded.values_list("item", "created_at"))

    writers = {run.item_id: set() if run.item_id in seconded_at else {run.item.created_by_id} for run in runs}
    edits = Event.objects.filter(item__in=item_ids, deed=Deed.EDITED, details__has_any_keys=_WORDING)
    for item_id, person_id, at in edits.values_list("item", "by", "at"):
        if item_id not in seconded_at or at > seconded_at[item_id]:
            writers[item_id].add(person_id)
    return writers
