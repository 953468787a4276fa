from typing import Any

from django import forms
from django.forms import BoundField
from django.utils.text import Truncator

from cdp.accounts.models import User
from cdp.refusal import Refusal, StaleEdit
from cdp.ui.forms import EditionForm, TextField
from criteria.models import MAX_CRITERION_CHARACTERS, MAX_NOTE_CHARACTERS, MOST_CRITERIA, Version
from criteria.rewording import NEW_IDEA, Rewording
from criteria.versions import current_version, save_version
from items.models import Item

CRITERION_FIELDS = [f"criterion_{number}" for number in range(1, MOST_CRITERIA + 1)]
_WAS = "_was"


class CriteriaForm(EditionForm):
    guidance = TextField(
        rows=2,
        required=False,
        max_length=MAX_CRITERION_CHARACTERS,
        help_text="Optional. Accepted alternatives and notes for the scorer; not a requirement.",
    )
    note = forms.CharField(label="What changed", max_length=MAX_NOTE_CHARACTERS, required=False)

    def __init__(self, data: Any, current: Version | None) -> None:
        initial: dict[str, Any] = {}
        if current:
            initial = dict(zip(CRITERION_FIELDS, current.criteria, strict=False))
            initial |= {"guidance": current.guidance, "edition": current.number}
        super().__init__(data, initial=initial)
        self.current = current
        self.saved_meanwhile: Version | None = None
        for name in CRITERION_FIELDS:
            self.fields[name] = TextField(required=False, max_length=MAX_CRITERION_CHARACTERS)

    def criterion_fields(self) -> list[tuple[BoundField, BoundField | None]]:
        """Each box, and the question of which earlier criterion it holds, if that has been asked."""
        questions = {name: self[name] for name in self.fields if name.endswith(_WAS)}
        return [(self[name], questions.get(name + _WAS)) for name in CRITERION_FIELDS]

    def clean(self) -> None:
        written = {name: text for name in CRITERION_FIELDS if (text := self.cleaned_data.pop(name, ""))}
        self.cleaned_data["criteria"] = list(written.values())
        if not written and not self.errors:
            self.add_error("criterion_1", "Write at least one criterion.")
        # A stale form is first shown what was saved meanwhile.
        if self.current and not self.errors and self.cleaned_data["edition"] == self.current.number:
            self._tell_criteria_apart(Rewording(self.current, written))

    def _tell_criteria_apart(self, rewording: Rewording) -> None:
        choices = [
            (str(each), f"A rewording of “{Truncator(text).chars(120)}”: keep its labels")
            for each, text in rewording.at_stake.items()
        ]
        choices.append((NEW_IDEA, "A different idea: start with no labels"))

        answers = {name: self.data.get(name + _WAS, "") for name in rewording.in_doubt}
        unanswered = [name for name, answer in answers.items() if answer not in dict(choices)]
        for name in answers:
            label = f"{self[name].label} is"
            self.fields[name + _WAS] = forms.ChoiceField(
                label=label, choices=choices, widget=forms.RadioSelect
            )
        if not unanswered:
            self.cleaned_data["criterion_ids"] = rewording.ids(answers)
            return

        self.data = self.data.copy()  # type: ignore[attr-defined]
        for name in unanswered:
            self.data[name + _WAS] = rewording.suggestion(name)  # type: ignore[index]
        self.add_error(
            None,
            "Not saved yet. A criterion that you changed has labels: say below whether they still apply.",
        )

    def save(self, item: Item, by: User) -> Version | None:
        """Saves the criteria as a version. Returns None when the form must be shown again."""
        if not self.is_valid():
            return None
        try:
            return save_version(item, by=by, **self.cleaned_data)
        except StaleEdit:
            self.saved_meanwhile = current_version(item)
            self.reopen(self.saved_meanwhile.number if self.saved_meanwhile else 0)
        except Refusal as refusal:
            self.add_error(None, str(refusal))
        return None
