"""The forms of the scoring pages."""

from typing import Any

from django import forms

from cdp.connections.choices import ModelChoice, available_models, default_model
from cdp.connections.forms import ModelField
from cdp.connections.models import ModelRole
from cdp.refusal import Refusal
from cdp.ui.forms import TextField
from datasets.content import LABELS
from scoring.engines.local import scorers_on_offer
from scoring.engines.scorers import require_one_or_a_panel
from scoring.models import MAX_REASON_CHARACTERS, Run

PANEL_FIELDS = {"second": "Second model", "third": "Third model, asked where they differ"}


class ScorerForm(forms.Form):
    """Chooses one scorer, or a panel."""

    def __init__(self, data: Any, *, other_than: Run | None = None) -> None:
        super().__init__(data)
        available = scorers_on_offer()
        self.default = default_model(ModelRole.SCORER, available)
        if other_than and other_than.was_scored_by([self.default]):
            self.default = next((choice for choice in available if choice != self.default), self.default)

        self.language_models = [choice for choice in available if choice.is_language_model]
        self.has_connected_model = any(choice.connection for choice in available)
        self.fields["scorer"] = ModelField(available, self.default)
        for name, label in PANEL_FIELDS.items():
            self.fields[name] = ModelField(self.language_models, None, label=label, required=False)

    @property
    def choices(self) -> list[ModelChoice]:
        if not self.is_valid():
            return [self.default]
        return [choice for name in ("scorer", *PANEL_FIELDS) if (choice := self.cleaned_data[name])]

    def clean(self) -> None:
        chosen = [choice for name in ("scorer", *PANEL_FIELDS) if (choice := self.cleaned_data.get(name))]
        try:
            if chosen:
                require_one_or_a_panel(chosen)
        except Refusal as refusal:
            self.add_error(None, str(refusal))


class RunForm(ScorerForm):
    afresh = forms.BooleanField(
        label="Run afresh",
        required=False,
        help_text="Ask a connected model again, even where an earlier verdict could be reused.",
    )


class AdviserForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.language_models = [choice for choice in available_models() if choice.is_language_model]
        if self.language_models:
            self.default = default_model(ModelRole.ADVISER, self.language_models)
            self.fields["adviser"] = ModelField(self.language_models, self.default)

    @property
    def choice(self) -> ModelChoice:
        return self.cleaned_data.get("adviser", ModelChoice())


class RewriterForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.connected = [choice for choice in available_models() if choice.connection]
        if self.connected:
            usual = default_model(ModelRole.WRITER)
            self.default = usual if usual in self.connected else self.connected[0]
            self.fields["writer"] = ModelField(self.connected, self.default, label="Rewritten by")

    @property
    def choice(self) -> ModelChoice:
        return self.cleaned_data.get("writer", ModelChoice())


class SealForm(forms.Form):
    def __init__(self, data: Any, suggested: dict[str, int], spare: dict[str, int]) -> None:
        super().__init__(data, initial=suggested)
        for label in LABELS:
            self.fields[label] = forms.IntegerField(
                min_value=0, max_value=spare[label], help_text=f"of {spare[label]:,}"
            )

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise forms.ValidationError("Enter how many to seal.")


class ApprovalForm(forms.Form):
    reason = TextField(
        rows=2,
        label="Why approve it unconfirmed?",
        required=False,
        max_length=MAX_REASON_CHARACTERS,
        help_text="The item will read “Approved, unconfirmed”, and the report will give this reason.",
    )

    def __init__(self, data: Any, latest: Run) -> None:
        super().__init__(data)
        # The run that the person was looking at, which may no longer be the latest.
        self.fields["run"] = forms.ModelChoiceField(latest.item.runs.all())
