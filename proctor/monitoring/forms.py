from typing import Any

from django import forms

from cdp.accounts.models import User
from cdp.stats.live import LATEST_LABELS
from cdp.ui.forms import SettingsForm
from proctor.monitoring.models import FEWEST_A_WEEK, SamplingPlan
from proctor.monitoring.plans import chosen_raters


class SamplingForm(SettingsForm):
    is_on = forms.BooleanField(label="Draw samples of live work", required=False)
    weekly_size = forms.IntegerField(
        label="Responses a week, for each item",
        min_value=FEWEST_A_WEEK,
        max_value=LATEST_LABELS,
        help_text=f"The figure rests on the latest {LATEST_LABELS} labels: five weeks, at 20 a week.",
    )
    raters = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label="Who labels",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With nobody ticked, every creator does. A rater whom you tick will read students' words, "
        "without their codes.",
    )

    def __init__(self, data: Any, plan: SamplingPlan) -> None:
        stored = {"is_on": plan.is_on, "weekly_size": plan.weekly_size, "raters": chosen_raters(plan)}
        super().__init__(data, initial=stored)
        members = User.objects.filter(memberships__workspace=plan.workspace_id, is_active=True)
        self.fields["raters"].queryset = members.order_by("name")  # type: ignore[attr-defined]
