from typing import Any

from django import forms
from django.forms import BoundField

from cdp.connections.choices import available_models, default_model
from cdp.connections.forms import ModelField
from cdp.connections.models import ModelRole
from cdp.ui.forms import EditionForm, TextField
from criteria.models import Version
from datasets.content import LABELS, Content, FollowUp
from datasets.drafting.generation import MOST_PER_LABEL
from datasets.models import LABEL_CHOICES, Response
from items.models import Item

FOLLOW_UPS_OFFERED = 3


class RelabelForm(EditionForm):
    label = forms.ChoiceField(
        choices=[*LABEL_CHOICES, ("", "No label yet")], required=False, widget=forms.RadioSelect
    )


class ResponseForm(RelabelForm):
    initial_answer = TextField(rows=1, required=False)
    explanation = TextField(required=False)

    def __init__(
        self, data: Any, item: Item, response: Response | None = None, content: Content | None = None
    ) -> None:
        """The boxes start with `content`, or else with the response's own text."""
        content = content or (response.content if response else Content("", ""))
        initial: dict[str, Any] = {
            "initial_answer": content.initial_answer,
            "explanation": content.explanation,
        }
        if response:
            initial |= {"edition": response.edition, "label": response.label}
        super().__init__(data, initial=initial)
        # An answer that is already stored or typed is never dropped.
        if not (item.asks_for_answer or content.initial_answer or self.data.get("initial_answer")):
            del self.fields["initial_answer"]

        follow_ups = content.follow_ups
        self.turns = range(max(FOLLOW_UPS_OFFERED, len(follow_ups) + 1))
        for turn in self.turns:
            question, reply = follow_ups[turn] if turn < len(follow_ups) else ("", "")
            self.fields[f"question_{turn}"] = TextField(
                rows=1, label=f"ProctorBot's follow-up {turn + 1}", required=False, initial=question
            )
            self.fields[f"reply_{turn}"] = TextField(
                rows=2, label=f"Student's reply {turn + 1}", required=False, initial=reply
            )

    def follow_up_fields(self) -> list[tuple[BoundField, BoundField]]:
        return [(self[f"question_{turn}"], self[f"reply_{turn}"]) for turn in self.turns]

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        pairs = (FollowUp(typed[f"question_{turn}"], typed[f"reply_{turn}"]) for turn in self.turns)
        self.content = Content(
            typed.get("initial_answer", ""), typed["explanation"], tuple(filter(any, pairs))
        )
        if fault := self.content.fault:
            self.add_error("explanation", fault)


class GenerationForm(forms.Form):
    hide_criteria = forms.BooleanField(
        label="Do not show the model the criteria",
        required=False,
        help_text="It then goes by your examples alone, so drafts cannot merely echo the criteria's words.",
    )

    def __init__(self, data: Any, version: Version | None, counts: dict[str, int]) -> None:
        super().__init__(data, initial=counts)
        available = available_models()
        self.language_models = [choice for choice in available if choice.is_language_model]
        default = default_model(ModelRole.WRITER, available)
        # Examples must not drift to a provider that nobody chose.
        self.default = default if default.is_language_model else None
        self.fields["writer"] = ModelField(self.language_models, self.default, label="Written by")
        for label in LABELS:
            self.fields[label] = forms.IntegerField(min_value=0, max_value=MOST_PER_LABEL, required=False)
        choices = [(0, "Whatever a student might")]
        for number, text in enumerate(version.criteria if version else [], 1):
            choices.append((number, f"Only criterion {number}: {text[:70]}"))
        self.fields["lacks"] = forms.TypedChoiceField(
            label="Partial responses should miss", choices=choices, coerce=int, required=False
        )

    @property
    def counts(self) -> dict[str, int]:
        return {label: self.cleaned_data.get(label) or 0 for label in LABELS}

    def clean(self) -> None:
        typed = self.cleaned_data
        if not self.errors and not any(self.counts.values()):
            raise forms.ValidationError("Say how many to draft.")
        if typed.get("lacks") and typed.get("hide_criteria"):
            self.add_error("lacks", "To miss one criterion on purpose, the model has to see the criteria.")
