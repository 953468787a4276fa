"""Changing the labels of cases that are already here: by hand, or by importing a sheet."""

from typing import NamedTuple

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.rating.queues import settle
from cdp.refusal import Refusal
from critique.lab.cases import add_cases
from critique.lab.labels import CLEAN, HINT, cards_of, labels_of, waiting
from critique.models import Case


class Imported(NamedTuple):
    new: int
    # The sheet's labels: those that now apply, those that a round decided otherwise,
    # and those on cases that are not in use.
    applied: int
    overruled: int
    unused: int


@transaction.atomic
def import_cases(workspace: Workspace, cases: list[Case], *, by: User) -> Imported:
    """Adds a sheet's cases, and counts what became of its labels."""
    require_role(by, workspace.pk)
    workspace.lock()
    new = add_cases(workspace, cases)

    labels = labels_of(workspace)
    ids = dict(workspace.cases.exclude(sheet_label=None).values_list("key", "pk"))
    pairs = [(case.sheet_label, labels.get(ids[case.key])) for case in cases if case.sheet_label is not None]
    applied = sum(given == label for given, label in pairs)
    unused = sum(label is None for _, label in pairs)
    return Imported(new, applied, len(pairs) - applied - unused, unused)


@transaction.atomic
def correct_label(case: Case, *, is_hint: bool, by: User) -> None:
    """Replaces a case's label where it is kept: in the round that decided it, or else with the case."""
    require_role(by, case.workspace_id)
    case.workspace.lock()

    stored = case.workspace.cases.in_use().filter(pk=case.pk)
    if not stored.exists():
        raise Refusal("That case is no longer in use, so its label was not changed.", "not_in_use")

    cards = cards_of(case.workspace).filter(target_id=case.pk)
    if decided := list(cards.exclude(final_label="")):
        label = HINT if is_hint else CLEAN
        for card in decided:
            if card.final_label != label:
                settle(card, label, by)
    elif waiting(cards).exists():
        raise Refusal("That case is being labelled in a round, which will decide it.", "in_round")
    elif not stored.exclude(sheet_label=None).update(sheet_label=is_hint):
        raise Refusal("That case has no label to correct. Draw a sample to label it.", "unlabelled")
