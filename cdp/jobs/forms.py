from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction

from cdp.jobs import keys
from cdp.jobs.connections import ModelChoice, available_models, default_model
from cdp.jobs.models import Connection, DefaultModel, ModelRole
from cdp.llm.providers import DEFAULT_MODEL, PROVIDERS
from cdp.ui.forms import SettingsForm, TextField


class ModelField(forms.ChoiceField):
    """Cleans to a ModelChoice."""

    def __init__(self, available: list[ModelChoice], initial: ModelChoice | None, **options: Any) -> None:
        self.by_key = {choice.key: choice for choice in available}
        super().__init__(
            choices=[
                *([] if initial else [("", "None")]),
                *((key, str(choice)) for key, choice in self.by_key.items()),
            ],
            initial=initial and initial.key,
            error_messages={"invalid_choice": "That model is no longer on offer. Choose another."},
            **options,
        )

    def clean(self, value: Any) -> Any:
        return self.by_key.get(super().clean(value))


class ModelsField(forms.MultipleChoiceField):
    """Cleans to a list of ModelChoice. `without_model` names what stands in for a language model."""

    widget = forms.CheckboxSelectMultiple

    def __init__(
        self,
        available: list[ModelChoice],
        initial: list[ModelChoice],
        without_model: str = "",
        **options: Any,
    ) -> None:
        self.by_key = {choice.key: choice for choice in available}
        names = [
            (key, str(choice) if choice.connection else without_model) for key, choice in self.by_key.items()
        ]
        super().__init__(choices=names, initial=[choice.key for choice in initial], **options)

    def clean(self, value: Any) -> Any:
        return [self.by_key[key] for key in dict.fromkeys(super().clean(value))]


class DefaultsForm(SettingsForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        available = available_models()
        for role, label in ModelRole.choices:
            self.fields[role] = ModelField(available, default_model(role, available), label=label)

    @transaction.atomic
    def save(self) -> None:
        for role, choice in self.cleaned_data.items():
            DefaultModel.objects.update_or_create(
                role=role, defaults={"connection": choice.connection, "model": choice.model}
            )


class ConnectionForm(SettingsForm, forms.ModelForm):
    key = forms.RegexField(
        r"\A[!-~]*\Z",
        label="API key",
        required=False,
        strip=True,
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        error_messages={"invalid": "A key has no spaces or accented letters. Copy it again."},
    )
    names = TextField(
        label="Models to offer",
        required=False,
        help_text="One a line; for Azure, your deployment names. Leave empty to take the server's own list.",
    )
    field_order = ["name", "base_url", "key", "names", "is_active"]

    class Meta:
        model = Connection
        fields = ["name", "base_url", "is_active"]

    def __init__(self, data: Any, instance: Connection) -> None:
        preset, initial = PROVIDERS[instance.provider], {"names": "\n".join(instance.model_names)}
        if not instance.pk:
            names = DEFAULT_MODEL if instance.provider == "openai" else ""
            initial = {"name": preset.label, "base_url": preset.base_url, "names": names}
        super().__init__(data, instance=instance, initial=initial)
        self.stored_url = instance.base_url
        self.fields["key"].help_text = (
            "A key is stored. Leave this empty to keep it; changing the address clears it."
            if instance.encrypted_key
            else "Stored encrypted, and sent only to this address."
        )
        if instance.from_environment:
            del self.fields["key"]
            self.fields["base_url"].disabled = True
            self.fields["base_url"].help_text = "Set by OPENAI_BASE_URL; the key is in OPENAI_API_KEY."

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"].rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or " " in url:
            raise forms.ValidationError("Give the whole address, starting with https:// or http://.")
        if parts.username or parts.query:
            raise forms.ValidationError("Leave keys and anything after “?” out of the address.")
        return url

    def clean_names(self) -> list[str]:
        names = list(dict.fromkeys(self.cleaned_data["names"].replace(",", " ").split()))
        if any(len(name) > 200 for name in names):
            raise forms.ValidationError("A model's name has at most 200 characters.")
        return names

    def clean(self) -> None:
        super().clean()
        connection, url = self.instance, self.cleaned_data.get("base_url")
        connection.model_names = self.cleaned_data.get("names", [])
        if url and "key" in self.cleaned_data:
            if self.cleaned_data["key"] or url != self.stored_url:
                connection.encrypted_key = keys.encrypt(self.cleaned_data["key"], url)
            if PROVIDERS[connection.provider].needs_key and not connection.encrypted_key:
                self.add_error("key", "Enter the key for this address.")
