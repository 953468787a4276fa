"""The look of forms, and fields that they share."""

import zlib
from typing import Any

from django import forms
from django.db.models import BigIntegerField
from django.forms.renderers import TemplatesSetting
from django.utils.text import normalize_newlines


class Renderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


class TextField(forms.CharField):
    """Several lines of text. Browsers send CRLF, which would make unchanged text look edited."""

    def __init__(self, *, rows: int = 3, **options: Any) -> None:
        super().__init__(widget=forms.Textarea(attrs={"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # With maxlength a browser silently cuts pasted text short; the server says what is too long.
        return {}


class EditionForm(forms.Form):
    """Carries the edition of the record that the form was opened on."""

    edition = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=0, max_value=2**31 - 1)

    def reopen(self, edition: int) -> None:
        """Keep what was typed, and let the next save replace the edition that the page now shows."""
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["edition"] = str(edition)  # type: ignore[index]
        self.add_error(
            None,
            "This was changed while you were editing, so nothing was saved. Your text is still here, and the "
            "saved text is shown with it. Save again to replace it.",
        )


class SettingsForm(forms.Form):
    """Refuses to overwrite another person's save, by a checksum of the values that it was opened on."""

    opened_on = forms.CharField(widget=forms.HiddenInput, required=False)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "opened_on":
            return self._checksum()
        return super().get_initial_for_field(field, field_name)

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.pop("opened_on", "") in ("", self._checksum()):
            return

        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["opened_on"] = self._checksum()  # type: ignore[index]
        differing = [self[name] for name in self.changed_data if name != "opened_on"]
        saved = "; ".join(
            f"{field.label}: {'empty' if field.initial is None else field.initial}" for field in differing
        )
        raise forms.ValidationError(
            "This was changed while you were editing, so nothing was saved. "
            f"Save again to replace what is stored now ({saved or 'the same as here'})."
        )

    def _checksum(self) -> str:
        values = [self[name].initial for name in self.fields if name != "opened_on"]
        return str(zlib.crc32(repr(values).encode()))


def ids_in(values: list[str]) -> list[int]:
    """The values that could be a row's id. Any other names nothing, and is dropped."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 20]
    return [number for number in numbers if number <= BigIntegerField.MAX_BIGINT]
