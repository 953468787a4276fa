from typing import Any

from django import forms

from cdp.jobs.connections import available_models, default_model
from cdp.jobs.forms import ModelField
from cdp.jobs.models import ModelRole


class RunForm(forms.Form):
    afresh = forms.BooleanField(
        label="Run afresh",
        required=False,
        help_text="Ask again even where an earlier verdict could be reused.",
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        available = available_models()
        self.default = default_model(ModelRole.SCORER, available)
        self.has_language_model = len(available) > 1
        self.fields["scorer"] = ModelField(available, self.default)
