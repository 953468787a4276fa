"""The walk's own account of an item. It reads stored facts, and none of the product's conclusions."""

import re
from collections import Counter
from typing import NamedTuple

from cdp.connections.models import Connection
from cdp.stats.metrics import Confusion
from cdp.stats.readiness import Targets, assess
from datasets.models import Response
from items.models import Item
from tests.factories import KEYWORDS

# Every response holds a word of its own, by which a page can be seen to show it.
MARK = re.compile(r"zq[a-z]{6}")


class State(NamedTuple):
    wording: tuple
    working: Counter
    sealed: Counter


def is_accepted(explanation, wording):
    _, criteria, _ = wording
    return all(word in explanation for word in KEYWORDS[: len(criteria)])


def is_ready(responses, wording):
    cells = Counter((label == "correct", is_accepted(text, wording)) for text, label in responses)
    confusion = Confusion(cells[True, True], cells[True, False], cells[False, True], cells[False, False])
    return assess(confusion, Targets()).state == "ready"


class Truth:
    def __init__(self, item):
        self.item = item
        # Each run's id, and the item as it stood when the run appeared.
        self.tested = {}
        self.marks = {}
        self.look_again()

    def look_again(self):
        item = Item.objects.get(pk=self.item.pk)
        stored = Response.with_sealed.filter(item=item)
        labelled = stored.filter(archived_at=None).exclude(label="").values_list("explanation", "label")
        version = item.versions.first()
        wording = (item.problem, tuple(version.criteria), version.guidance)
        self.now = State(
            wording, Counter(labelled.filter(sealed=False)), Counter(labelled.filter(sealed=True))
        )
        self.is_connected = Connection.objects.get().is_active

        self.runs = list(item.runs.select_related("job"))
        for run in self.runs:
            self.tested.setdefault(run.pk, self.now)
        self.approvals = list(item.approvals.all())

        for pk, text in stored.filter(erased=False).values_list("pk", "explanation"):
            self.marks[pk] = MARK.search(text)[0]
        hidden = stored.exclude(sealed=False, erased=False).values_list("pk", flat=True)
        self.hidden = {self.marks[pk] for pk in hidden}

    @property
    def is_ready(self):
        """These very responses were scored with this very wording, and that reads ready."""
        same = (self.now.wording, self.now.working)
        was_tested = any(self.tested[run.pk][:2] == same for run in self._whole("working"))
        return self.is_connected and was_tested and is_ready(self.now.working, self.now.wording)

    @property
    def is_confirmed(self):
        looked_at = [self.tested[look.pk] for look in self._whole("sealed") if look.number <= 3]
        passed = [then for then in looked_at if is_ready(then.sealed, then.wording)]
        return self.is_connected and any(then.wording == self.now.wording for then in passed)

    @property
    def is_approved(self):
        """The latest approval is of this wording, and the latest test of it has not begun to fail."""
        if not self.approvals or not self.is_connected:
            return False
        approved = next(run for run in self.runs if run.pk == self.approvals[0].run_id)
        later = (run for run in self._whole("working") if run.setup_key == approved.setup_key)
        began_to_fail = next(later, approved).readiness == "not_ready" != approved.readiness
        return self.tested[approved.pk].wording == self.now.wording and not began_to_fail

    def _whole(self, purpose):
        return [run for run in self.runs if run.purpose == purpose and run.readiness and not run.unscored]
