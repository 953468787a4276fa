from typing import Any

from django import forms
from django.db import models

from cdp.refusal import Refusal
from cdp.text.languages import LANGUAGE_NAMES
from cdp.ui.forms import EditionForm, TextField
from cdp.ui.once import OnceForm
from items.asking import ASKS_FOR_NAMES
from items.figures import MAX_FIGURE_BYTES, pack_figure, read_figure, unpack_figure
from items.models import DESCRIBING_FIELDS, MAX_ID_CHARACTERS, Figure, Item, text_fields

# How each of an item's text fields is asked for, beyond what the model says of it.
_OPTIONS: dict[str, dict[str, Any]] = {
    "title": {"help_text": "For finding it again. Students never see it."},
    "problem": {
        "rows": 6,
        "max_length": 20_000,
        "help_text": (
            r"Put maths between \( and \), as in \(\frac{3}{4}x \le 12\), or \[ \] for its own line."
        ),
    },
    "answer": {"rows": 1, "max_length": 4000},
    "standard_code": {"help_text": "Such as A-CED.A.3"},
    "grade": {"help_text": "Such as 8"},
    "figure_description": {
        "rows": 2,
        "max_length": 4000,
        "label": "What the figure shows",
        "help_text": "Models and screen readers get these words instead of the picture.",
    },
}


def _form_field(field: models.Field) -> forms.CharField:
    options = {"required": not field.blank, **_OPTIONS.get(field.name, {})}
    if field.max_length:
        return forms.CharField(max_length=field.max_length, **options)
    return TextField(**options)


class ItemForm(EditionForm):
    external_id = forms.CharField(
        label="Your own id",
        required=False,
        max_length=MAX_ID_CHARACTERS,
        help_text="Optional. Imports match by it.",
    )
    language = forms.ChoiceField(
        choices=LANGUAGE_NAMES,
        required=False,
        help_text="Of the students' pages and ProctorBot's questions. The problem is shown as you write it.",
    )
    asks_for = forms.ChoiceField(
        label="Students write",
        choices=ASKS_FOR_NAMES,
        required=False,
        help_text="If the problem says “Explain”, choose only an explanation, so that they write once.",
    )
    figure = forms.FileField(
        required=False, widget=forms.FileInput({"accept": "image/png,image/jpeg,image/gif,image/webp"})
    )
    remove_figure = forms.BooleanField(label="Remove the figure", required=False)

    def __init__(self, data: Any, files: Any, item: Item) -> None:
        super().__init__(
            data,
            files,
            initial={name: getattr(item, name) for name in ("edition", "external_id", *DESCRIBING_FIELDS)},
        )
        self.fields |= {field.name: _form_field(field) for field in text_fields()}
        self.item = item
        self.new_figure: Figure | None = None

    @property
    def carried_figure(self) -> str:
        """The picture that was chosen, to be sent with the form if it has to be shown again."""
        return pack_figure(self.new_figure) if self.new_figure else ""

    def clean_language(self) -> str:
        return self.cleaned_data["language"] or self.item.language

    def clean_asks_for(self) -> str:
        return self.cleaned_data["asks_for"] or self.item.asks_for

    def clean_figure(self) -> Figure | None:
        upload = self.cleaned_data["figure"]
        if upload and upload.size > MAX_FIGURE_BYTES:
            raise forms.ValidationError("That picture is over 20 MB. Save a smaller copy.")

        carried = self.data.get("carried_figure")
        try:
            if upload:
                return read_figure(upload)
            return unpack_figure(carried) if carried and not self["remove_figure"].data else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal), refusal.code) from None

    def clean(self) -> None:
        cleaned = self.cleaned_data
        removed = cleaned.pop("remove_figure", False)
        self.new_figure = cleaned.get("figure")
        cleaned["figure"] = self.new_figure or (None if removed else self.item.figure)

        if removed and not self.new_figure:
            cleaned["figure_description"] = ""
        if cleaned["figure"] and cleaned.get("figure_description") == "":
            self.add_error("figure_description", "Describe the figure: the scorer cannot see it.")


class CommentForm(OnceForm):
    text = TextField(
        rows=2,
        label="Add a comment",
        help_text="Every creator here can read it, and it goes into the item's bundle. Do not name students.",
    )
