from typing import Any

from django import forms

from cdp.ui.forms import EditionForm, TextField
from items.figures import MAX_FIGURE_BYTES, pack_figure, read_figure, unpack_figure
from items.models import Figure, Item


class ItemForm(EditionForm):
    title = forms.CharField(max_length=200, help_text="For finding it again. Students never see it.")
    problem = TextField(
        rows=6,
        max_length=20_000,
        help_text=r"Put maths between \( and \), as in \(\frac{3}{4}x \le 12\), or \[ \] for its own line.",
    )
    answer = TextField(rows=1, max_length=4000, required=False)
    standard_code = forms.CharField(max_length=40, required=False, help_text="Such as A-CED.A.3")
    grade = forms.CharField(max_length=20, required=False, help_text="Such as 8")
    figure = forms.FileField(
        required=False, widget=forms.FileInput({"accept": "image/png,image/jpeg,image/gif,image/webp"})
    )
    remove_figure = forms.BooleanField(label="Remove the figure", required=False)
    figure_description = TextField(
        rows=2,
        label="What the figure shows",
        max_length=4000,
        required=False,
        help_text="Models and screen readers get these words instead of the picture.",
    )

    def __init__(self, data: Any, files: Any, item: Item) -> None:
        shown = self.base_fields.keys() - {"figure", "remove_figure"}
        super().__init__(data, files, initial={name: getattr(item, name) for name in shown})
        self.item = item
        self.new_figure: Figure | None = None

    @property
    def carried_figure(self) -> str:
        """The picture that was chosen, to be sent with the form if it has to be shown again."""
        return pack_figure(self.new_figure) if self.new_figure else ""

    def clean_figure(self) -> Figure | None:
        upload = self.cleaned_data["figure"]
        if upload and upload.size > MAX_FIGURE_BYTES:
            raise forms.ValidationError("That picture is over 20 MB. Save a smaller copy.")
        if upload:
            return read_figure(upload)
        carried = self.data.get("carried_figure")
        return unpack_figure(carried) if carried and not self["remove_figure"].data else None

    def clean(self) -> None:
        cleaned = self.cleaned_data
        removed = cleaned.pop("remove_figure", False)
        self.new_figure = cleaned.get("figure")
        cleaned["figure"] = self.new_figure or (None if removed else self.item.figure)
        if removed and not self.new_figure:
            cleaned["figure_description"] = ""
        if cleaned["figure"] and cleaned.get("figure_description") == "":
            self.add_error("figure_description", "Describe the figure: the scorer cannot see it.")
