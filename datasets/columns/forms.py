from typing import Any, NamedTuple

from django import forms
from django.forms import BoundField

from cdp.ui.forms import EditionForm
from criteria.models import Version
from datasets.columns.choices import MAX_NAME_CHARACTERS
from datasets.columns.votes import SETTLED
from datasets.content import digest
from datasets.models import LABEL_CHOICES, Response
from items.models import MAX_ID_CHARACTERS

_TICKS = {"met": True, "unmet": False}
_TICK_CHOICES = [("", "No label"), ("met", "Met"), ("unmet", "Not met")]


class CriterionFields(NamedTuple):
    text: str
    fields: list[BoundField]


def _name(kind: str, *whose: object) -> str:
    """A field's name. A heading may hold any character, and its place may change."""
    return f"{kind}_{digest(whose)[:12]}"


class ColumnsForm(EditionForm):
    """A response's optional columns. An emptied one is removed."""

    external_id = forms.CharField(label="Your own id", max_length=MAX_ID_CHARACTERS, required=False)
    label_credit = forms.CharField(label="Who gave the imported labels", max_length=200, required=False)

    def __init__(self, data: Any, response: Response, version: Version | None) -> None:
        initial = {name: getattr(response, name) for name in ("edition", "external_id", "label_credit")}
        super().__init__(data, initial=initial)
        self.response = response
        self.criteria = (
            dict(zip(map(str, version.criterion_ids), version.criteria, strict=True)) if version else {}
        )
        self.tickers = sorted({SETTLED, *response.criterion_labels})

        for rater, label in response.rater_labels.items():
            self.fields[_name("rater", rater)] = forms.ChoiceField(
                label=rater, choices=[("", "No label"), *LABEL_CHOICES], initial=label, required=False
            )
        for heading, value in response.groups.items():
            self.fields[_name("group", heading)] = forms.CharField(
                label=heading, initial=value, max_length=MAX_NAME_CHARACTERS, required=False
            )
        for rater in self.tickers:
            for key in self.criteria:
                self._add_tick(rater, key)

    def _add_tick(self, rater: str, key: str) -> None:
        met = self.response.criterion_labels.get(rater, {}).get(key)
        self.fields[_name("tick", rater, key)] = forms.ChoiceField(
            label=rater or "Settled",
            choices=_TICK_CHOICES,
            initial=next((word for word, meaning in _TICKS.items() if meaning == met), ""),
            required=False,
        )

    def rater_fields(self) -> list[BoundField]:
        return [self[_name("rater", rater)] for rater in sorted(self.response.rater_labels)]

    def group_fields(self) -> list[BoundField]:
        return [self[_name("group", heading)] for heading in sorted(self.response.groups)]

    def criterion_fields(self) -> list[CriterionFields]:
        return [
            CriterionFields(text, [self[_name("tick", rater, key)] for rater in self.tickers])
            for key, text in self.criteria.items()
        ]

    @property
    def columns(self) -> dict[str, Any]:
        """The response's optional fields, as the form leaves them."""
        stored = self.response
        criterion_labels = {rater: self._ticks(rater) for rater in self.tickers}
        return {
            "external_id": " ".join(self.cleaned_data["external_id"].split()),
            "label_credit": self.cleaned_data["label_credit"],
            "rater_labels": self._edited(stored.rater_labels, "rater"),
            "groups": self._edited(stored.groups, "group"),
            "criterion_labels": {rater: ticks for rater, ticks in criterion_labels.items() if ticks},
        }

    def _sent(self, *name: Any) -> str | None:
        """None for a field that was not on the page, because it has been imported since."""
        field = _name(*name)
        return self.cleaned_data[field] if field in self.data else None

    def _edited(self, stored: dict[str, str], kind: str) -> dict[str, str]:
        sent = {name: self._sent(kind, name) for name in stored}
        return {name: value or stored[name] for name, value in sent.items() if value != ""}

    def _ticks(self, rater: str) -> dict[str, bool]:
        # Labels for a criterion that has been removed stay, for the day that it is restored.
        ticks = dict(self.response.criterion_labels.get(rater, {}))
        for key in self.criteria:
            if word := self._sent("tick", rater, key):
                ticks[key] = _TICKS[word]
            elif word == "":
                ticks.pop(key, None)
        return ticks
