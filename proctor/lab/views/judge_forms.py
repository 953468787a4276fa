from typing import Any

from django import forms

from cdp.accounts.models import Workspace
from cdp.connections.choices import available_models
from cdp.connections.forms import ModelsField
from cdp.rating.forms import RoundForm
from cdp.rating.models import Round
from cdp.ui.forms import TextField
from critique.choices import Judge, current_prompts, judge_in_use
from critique.models import JudgePrompt


class SampleForm(RoundForm):
    protocol = forms.ChoiceField(
        label="How", choices=Round.Protocol.choices, initial=Round.Protocol.ALL, widget=forms.RadioSelect
    )
    is_stratified = forms.BooleanField(
        label="Balance the sample",
        required=False,
        help_text="Equal numbers from each item, and from each of the judge's first guesses.",
    )

    def clean(self) -> None:
        typed = self.cleaned_data
        if typed.get("protocol") == Round.Protocol.TIE_BREAK and 0 < len(typed.get("raters", [])) < 3:
            self.add_error("raters", "Breaking ties takes at least three people.")


class ValidationForm(forms.Form):
    repeats = forms.IntegerField(
        min_value=1,
        max_value=50,
        initial=20,
        help_text="A model's verdicts vary, so each case is judged this often.",
    )
    field_order = ["models", "prompts", "repeats"]

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        available, self.in_use = available_models(), judge_in_use(workspace)
        self.prompts = {str(prompt.pk): prompt for prompt in current_prompts(workspace)}
        self.fields["models"] = ModelsField(
            available, [self.in_use.choice], without_model="Model-free guard", label="Judges"
        )
        if len(available) == 1:
            del self.fields["repeats"]
        else:
            self.fields["prompts"] = forms.MultipleChoiceField(
                choices=[(key, str(prompt)) for key, prompt in self.prompts.items()],
                initial=list(self.prompts)[:1],
                widget=forms.CheckboxSelectMultiple,
            )
        self.order_fields(self.field_order)

    @property
    def judges(self) -> list[Judge]:
        if not self.is_valid():
            return [] if self.is_bound else [self.in_use]
        prompts: list[JudgePrompt | None] = [
            self.prompts[key] for key in self.cleaned_data.get("prompts", [])
        ]
        return [
            Judge(choice, each)
            for choice in self.cleaned_data["models"]
            for each in (prompts if choice.connection else [None])
        ]

    @property
    def times(self) -> int:
        return self.cleaned_data.get("repeats", 1) if self.is_bound else 20


class PromptForm(forms.Form):
    name = forms.CharField(
        max_length=100, help_text="Keep the name to add a version, or change it to add a prompt."
    )
    definition = TextField(
        rows=6,
        label="What a hint is",
        max_length=8000,
        help_text="You may add examples. A case whose reply appears here is left out of this prompt's tests.",
    )
    reasons_first = forms.BooleanField(label="The judge reasons before it decides", required=False)
