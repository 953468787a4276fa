from typing import Any

from django import forms

from cdp.accounts.models import User, Workspace
from cdp.rating.queues import MOST_CARDS


class RoundForm(forms.Form):
    raters = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label="Who labels",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one person."},
    )
    size = forms.IntegerField(label="How many", min_value=1, max_value=MOST_CARDS, initial=60)

    def __init__(self, data: Any, workspace: Workspace, **options: Any) -> None:
        super().__init__(data, **options)
        members = User.objects.filter(memberships__workspace=workspace, is_active=True).order_by("name")
        self.fields["raters"].queryset = members  # type: ignore[attr-defined]
