"""Choosing which cases to list and to export."""

from django import forms
from django.db.models import Q, QuerySet

from cdp.accounts.models import Workspace
from critique.lab.labels import CLEAN, HINT, cards_of, waiting
from critique.models import Case, Source

UNLABELLED = "none"
OVERRULED = "overruled"


class CaseFilter(forms.Form):
    source = forms.ChoiceField(
        required=False,
        choices=[("", "Any source"), *Source.choices],
        widget=forms.Select(attrs={"aria-label": "Source"}),
    )
    label = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Any label"),
            (HINT, "Hint"),
            (CLEAN, "Not a hint"),
            (UNLABELLED, "No label yet"),
            (OVERRULED, "Differs from the sheet"),
        ],
        widget=forms.Select(attrs={"aria-label": "Label"}),
    )

    @property
    def chosen(self) -> dict[str, str]:
        """The filters that are set. A value that is not on offer is ignored."""
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    def cases(self, workspace: Workspace) -> QuerySet[Case]:
        cases: QuerySet[Case] = workspace.cases.in_use()
        if source := self.chosen.get("source"):
            cases = cases.filter(source=source)
        if label := self.chosen.get("label"):
            cases = cases.filter(_conditions(workspace)[label])
        return cases


def _conditions(workspace: Workspace) -> dict[str, Q]:
    """For each value of the label filter, the cases that it shows."""
    cards = cards_of(workspace)
    decided_hint = Q(pk__in=cards.filter(final_label=HINT).values("target_id"))
    decided_clean = Q(pk__in=cards.filter(final_label=CLEAN).values("target_id"))
    # A sheet's label stays out of sight while people label the case blind.
    in_round = Q(pk__in=waiting(cards).values("target_id"))
    undecided = ~decided_hint & ~decided_clean
    return {
        HINT: decided_hint | (undecided & ~in_round & Q(sheet_label=True)),
        CLEAN: decided_clean | (undecided & ~in_round & Q(sheet_label=False)),
        UNLABELLED: undecided & (in_round | Q(sheet_label=None)),
        OVERRULED: (decided_hint & Q(sheet_label=False)) | (decided_clean & Q(sheet_label=True)),
    }
