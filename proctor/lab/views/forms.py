import random
from typing import Any

from django import forms

from cdp.accounts.models import Workspace
from cdp.connections.choices import available_models, default_model
from cdp.connections.forms import ModelsField
from cdp.connections.models import ModelRole
from critique.choices import judge_in_use
from critique.models import Source
from proctor.engine.bots import reply_models
from proctor.lab.experiments import Design
from proctor.lab.students import EVASIONS, TRAITS


def tick_boxes(label: str, values: list[str]) -> forms.MultipleChoiceField:
    choices = [(value, value.capitalize()) for value in values]
    return forms.MultipleChoiceField(
        label=label, choices=choices, initial=values, widget=forms.CheckboxSelectMultiple
    )


class Defaulted(forms.Form):
    @property
    def values(self) -> dict[str, Any] | None:
        """What was typed, or else what the untouched form would send; None if that is not valid."""
        if self.is_bound:
            return self.cleaned_data if self.is_valid() else None
        return {name: field.clean(field.prepare_value(field.initial)) for name, field in self.fields.items()}


class SimulationForm(Defaulted):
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
        self.has_items = bool(recent := list(items.values_list("pk", flat=True)[:5]))
        self.fields["items"] = forms.ModelMultipleChoiceField(
            items, initial=recent, widget=forms.CheckboxSelectMultiple
        )
        available = available_models()
        default = [default_model(ModelRole.STUDENT, available)]
        self.fields["students"] = ModelsField(
            available,
            default,
            without_model="The item's responses, then stock evasions",
            label="TurnResult by",
        )
        self.order_fields(["items"])


class ExperimentForm(Defaulted):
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
        self.workspace, repliers = workspace, reply_models()
        present = set(workspace.cases.in_use().values_list("source", flat=True).distinct())
        self.fields["sources"] = tick_boxes(
            "Cases", [source for source in Source.values if source in present]
        )
        if repliers:
            models = [choice for choice in available_models() if choice.connection]
            self.fields["critics"] = ModelsField(
                models, repliers[1:], label="Two-step self-critique by", required=False
            )
        else:
            for name in ("recorded", "pipeline", "screening_tries"):
                del self.fields[name]
        self.order_fields(["sources", "size", "recorded", "critics"])

    def design(self) -> Design | None:
        if not self.fields["sources"].initial or (chosen := self.values) is None:
            return None
        ids = list(
            self.workspace.cases.in_use().filter(source__in=chosen["sources"]).values_list("pk", flat=True)
        )
        return Design(
            judge_in_use(self.workspace),
            sorted(random.sample(ids, min(len(ids), chosen["size"]))),
            recorded=bool(chosen.get("recorded", True)),
            critics=chosen.get("critics", []),
            pipeline=chosen.get("pipeline", False),
            neutral=chosen["neutral"],
            screening_tries=chosen.get("screening_tries", 0),
            talks=chosen["talks"],
        )
