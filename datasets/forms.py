from typing import Any

from django import forms
from django.forms import BoundField

from cdp.ui.forms import EditionForm, TextField
from datasets.content import MAX_RESPONSE_CHARACTERS, Content, FollowUp
from datasets.models import LABEL_CHOICES, Response

FOLLOW_UPS_OFFERED = 3


class LabelForm(EditionForm):
    label = forms.ChoiceField(
        choices=[*LABEL_CHOICES, ("", "No label yet")], required=False, widget=forms.RadioSelect
    )


class ResponseForm(LabelForm):
    initial_answer = TextField(rows=1, required=False)
    explanation = TextField(required=False)

    def __init__(self, data: Any, response: Response | None = None) -> None:
        shown = ("edition", "label", "initial_answer", "explanation")
        super().__init__(data, initial={name: getattr(response, name) for name in shown} if response else {})
        follow_ups = response.follow_ups if response else []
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
        self.content = Content(typed["initial_answer"], typed["explanation"], tuple(filter(any, pairs)))
        if not self.content.length:
            self.add_error("explanation", "Write what the student said.")
        elif self.content.length > MAX_RESPONSE_CHARACTERS:
            self.add_error(
                "explanation",
                f"This has {self.content.length:,} characters, and the limit is {MAX_RESPONSE_CHARACTERS:,}.",
            )
