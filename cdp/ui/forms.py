"""The look of forms, and fields that they share."""

from typing import Any

from django import forms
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


class StaleEdit(Exception):
    """Someone else saved first."""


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
