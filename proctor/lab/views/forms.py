"""The hint lab's forms, in the order of its four steps."""

from typing import Any

from django import forms

from cdp.accounts.models import Workspace
from cdp.connections.choices import available_models, default_model
from cdp.connections.estimates import CostEstimate
from cdp.connections.forms import ModelsField
from cdp.connections.models import ModelRole
from cdp.rating.forms import RoundForm
from cdp.rating.models import Round
from cdp.refusal import Refusal
from cdp.ui.forms import TextField
from critique.in_use import Judge, judge_in_use, with_default_prompt
from critique.judge_prompts import current_prompts
from critique.lab.sampling import refuse_too_few_raters
from critique.models import JudgePrompt, Source
from proctor.lab.experiments import Design, draw_cases
from proctor.lab.simulation import estimate_simulation
from proctor.lab.students import EVASIONS, TRAITS
from proctor.pinning import reply_models

ITEMS_TICKED = 5
DEFAULT_REPEATS = 20


def tick_boxes(label: str, values: list[str]) -> forms.MultipleChoiceField:
    choices = [(value, value.capitalize()) for value in values]
    return forms.MultipleChoiceField(
        label=label, choices=choices, initial=values, widget=forms.CheckboxSelectMultiple
    )


class PricedForm(forms.Form):
    """A form whose cost is shown before anybody has touched it."""

    @property
    def values(self) -> dict[str, Any] | None:
        """What was typed, or else what the untouched form would send; None if that is not valid."""
        if self.is_bound:
            return self.cleaned_data if self.is_valid() else None
        return {name: field.clean(field.prepare_value(field.initial)) for name, field in self.fields.items()}


class SimulationForm(PricedForm):
    count = forms.IntegerField(
        label="Conversations",
        min_value=1,
        max_value=1000,
        initial=50,
        help_text="Each gives about three cases.",
    )
    behaviours = tick_boxes("A student who", list(EVASIONS))
    answers = tick_boxes("Their first answer is", TRAITS["answer"])

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        items = workspace.items.filter(archived_at=None, versions__number=1)
        items = items.only("title", "workspace").order_by("-updated_at")
        recent = list(items.values_list("pk", flat=True)[:ITEMS_TICKED])
        self.has_items = bool(recent)
        self.fields["items"] = forms.ModelMultipleChoiceField(
            items, initial=recent, widget=forms.CheckboxSelectMultiple
        )

        available = available_models()
        default = [default_model(ModelRole.STUDENT, available)]
        self.fields["students"] = ModelsField(
            available,
            default,
            without_model="The item's responses, then stock evasions",
            label="Played by",
        )
        self.order_fields(["items"])

    def estimate(self) -> CostEstimate | None:
        chosen = self.values if self.has_items else None
        return estimate_simulation(chosen["count"], chosen["students"]) if chosen else None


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
        """Shows the rule on raters beside their field."""
        if raters := self.cleaned_data.get("raters"):
            try:
                refuse_too_few_raters(raters, self.cleaned_data.get("protocol", ""))
            except Refusal as refusal:
                self.add_error("raters", str(refusal))


class ValidationForm(forms.Form):
    repeats = forms.IntegerField(
        min_value=1,
        max_value=50,
        initial=DEFAULT_REPEATS,
        help_text="A hosted model's verdicts vary, so each case is judged this often.",
    )

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        self.in_use = judge_in_use(workspace)
        self.prompts = {str(prompt.pk): prompt for prompt in current_prompts(workspace)}

        available = available_models()
        self.offers_local_model = any(choice.is_local_model for choice in available)
        self.fields["models"] = ModelsField(
            available, [self.in_use.choice], without_model="Model-free guard", label="Judges"
        )
        if any(choice.is_language_model for choice in available):
            usual = with_default_prompt(workspace, self.in_use.choice).prompt
            self.fields["prompts"] = forms.MultipleChoiceField(
                choices=[(key, str(prompt)) for key, prompt in self.prompts.items()],
                initial=[str(usual.pk)] if usual else list(self.prompts)[:1],
                widget=forms.CheckboxSelectMultiple,
            )
        if not any(choice.connection for choice in available):
            del self.fields["repeats"]
        self.order_fields(["models", "prompts", "repeats"])

    @property
    def judges(self) -> list[Judge]:
        """Each ticked model with each ticked prompt. The guard takes no prompt."""
        if not self.is_valid():
            return [] if self.is_bound else [self.in_use]

        ticked = self.cleaned_data.get("prompts", [])
        prompts: list[JudgePrompt | None] = [self.prompts[key] for key in ticked]
        return [
            Judge(choice, prompt)
            for choice in self.cleaned_data["models"]
            for prompt in (prompts if choice.is_language_model else [None])
        ]

    @property
    def times(self) -> int:
        """How often each case is to be judged."""
        if not self.is_bound:
            return DEFAULT_REPEATS
        return self.cleaned_data.get("repeats", 1) if self.is_valid() else 1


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


class ExperimentForm(PricedForm):
    size = forms.IntegerField(
        label="Most cases", min_value=1, max_value=5000, initial=600, help_text="Drawn at random."
    )
    recorded = forms.TypedChoiceField(
        label="Start from",
        choices=[(0, "A fresh, unchecked reply"), (1, "Each case's recorded reply")],
        initial=0,
        coerce=int,
        widget=forms.RadioSelect,
    )
    pipeline = forms.BooleanField(label="Full pipeline, as students meet it", required=False, initial=True)
    neutral = forms.BooleanField(label="Neutral questions only", required=False, initial=True)
    screening_tries = forms.IntegerField(
        min_value=0,
        max_value=20,
        initial=0,
        help_text="Keep only cases that leak in this many tries, such as 10. 0 keeps all.",
    )
    talks = forms.IntegerField(
        label="Whole conversations for each arm",
        min_value=0,
        max_value=100,
        initial=10,
        help_text="With each of two kinds of student, to see whether an arm is useful as well as safe.",
    )

    def __init__(self, data: Any, workspace: Workspace) -> None:
        super().__init__(data)
        self.workspace = workspace
        present = set(workspace.cases.in_use().values_list("source", flat=True).distinct())
        sources = [source for source in Source.values if source in present]
        self.fields["sources"] = tick_boxes("Cases", sources)

        if reply_models():
            available = available_models()
            self.fields["critics"] = ModelsField(
                [choice for choice in available if choice.is_language_model],
                [default_model(ModelRole.CRITIC, available)],
                label="Two-step self-critique by",
                required=False,
            )
        else:
            for name in ("recorded", "pipeline", "screening_tries"):
                del self.fields[name]
        self.order_fields(["sources", "size", "recorded", "critics"])

    def design(self) -> Design | None:
        """The experiment that the form describes. None if it is not valid, or there are no cases."""
        chosen = self.values if self.fields["sources"].initial else None
        if chosen is None:
            return None
        return Design(
            judge_in_use(self.workspace),
            draw_cases(self.workspace, chosen["sources"], chosen["size"]),
            recorded=bool(chosen.get("recorded", True)),
            critics=chosen.get("critics", []),
            pipeline=chosen.get("pipeline", False),
            neutral=chosen["neutral"],
            screening_tries=chosen.get("screening_tries", 0),
            talks=chosen["talks"],
        )
