from typing import Any

from django import forms
from django.forms import BoundField

from cdp.accounts.models import User
from cdp.refusal import Refusal, StaleEdit
from cdp.ui.forms import EditionForm, TextField
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA, Version
from criteria.versions import current_version, save_version
from items.models import Item

CRITERION_FIELDS = [f"criterion_{number}" for number in range(1, MOST_CRITERIA + 1)]


class CriteriaForm(EditionForm):
    guidance = TextField(
        rows=2,
        required=False,
        max_length=MAX_CRITERION_CHARACTERS,
        help_text="Optional. Accepted alternatives and notes for the scorer; not a requirement.",
    )
    note = forms.CharField(label="What changed", max_length=200, required=False)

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

    def criterion_fields(self) -> list[BoundField]:
        return [self[name] for name in CRITERION_FIELDS]

    def clean(self) -> None:
        written = [self.cleaned_data.pop(name, "") for name in CRITERION_FIELDS]
        self.cleaned_data["criteria"] = [text for text in written if text]
        if not self.cleaned_data["criteria"] and not self.errors:
            self.add_error("criterion_1", "Write at least one criterion.")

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
