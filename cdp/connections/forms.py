from copy import copy
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction

from cdp.connections import keys
from cdp.connections.choices import ModelChoice, available_models, default_model
from cdp.connections.dependents import addresses_used, dependents_of, in_words
from cdp.connections.models import Connection, DefaultModel, ModelRole
from cdp.llm.privacy import DATA_RULES
from cdp.llm.providers import DEFAULT_MODEL, PROVIDERS, provider_behind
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
    carry_over = forms.BooleanField(
        label="Carry earlier work over to this address",
        required=False,
        help_text=(
            "Only if it serves the same models, as when you correct a mistake. Jobs, links and conversations "
            "that began at an earlier address will then send their text here."
        ),
    )
    let_stop = forms.BooleanField(label="Save even if it stops work", required=False)
    field_order = ["name", "base_url", "carry_over", "key", "names", "is_active", "let_stop"]

    class Meta:
        model = Connection
        fields = ["name", "base_url", "is_active"]

    def __init__(self, data: Any, instance: Connection) -> None:
        preset, initial = PROVIDERS[instance.provider], {"names": "\n".join(instance.model_names)}
        if not instance.pk:
            names = DEFAULT_MODEL if instance.provider == "openai" else ""
            initial = {"name": preset.label, "base_url": preset.base_url, "names": names}
        super().__init__(data, instance=instance, initial=initial)
        self.stored = copy(instance)
        self.data_rule = DATA_RULES[provider_behind(instance.provider, instance.base_url)]
        dependents = dependents_of(instance) if instance.pk else []
        self.working = [each for each in dependents if each.works_with(instance)]
        self.in_use_by = in_words(self.working)
        self.already_stopped = in_words(each for each in dependents if not each.works_with(instance))

        if not instance.pk:
            del self.fields["carry_over"]
        if not self.working:
            # Hidden, not removed, or work that ends meanwhile would make an open form look stale.
            self.fields["let_stop"].widget = forms.HiddenInput()
        self.fields["key"].help_text = (
            "A key is stored. Leave this empty to keep it; changing the address clears it."
            if instance.encrypted_key
            else "Stored encrypted, and sent only to this address."
        )
        if instance.provider == "vllm":
            self.fields[
                "base_url"
            ].help_text = "vLLM's usual port, 8000, is CDP's too. Start it with --port 8001."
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
        self.instance.model_names = self.cleaned_data.get("names", [])
        url = self.cleaned_data.get("base_url")
        if url and "key" in self.cleaned_data:
            self._take_key(url)
        if url:
            self.instance.former_addresses = self._former_addresses(url)
        if not self.errors and not self.cleaned_data["let_stop"]:
            self._refuse_to_stop_work()
        if self.errors and self.cleaned_data.get("key"):
            self.add_error("key", "Enter the key again: it is never sent back to the page.")

    def _take_key(self, url: str) -> None:
        if self.cleaned_data["key"] or url != self.stored.base_url:
            self.instance.encrypted_key = keys.encrypt(self.cleaned_data["key"], url)
        if PROVIDERS[self.instance.provider].needs_key and not self.instance.encrypted_key:
            self.add_error("key", "Enter the key for this address.")

    def _former_addresses(self, url: str) -> list[str]:
        """Leave to carry work over is for one address, and does not pass to the next."""
        if self.cleaned_data.get("carry_over"):
            known = [*self.stored.former_addresses, *addresses_used(self.stored), self.stored.base_url]
            return list(dict.fromkeys(known))
        return self.stored.former_addresses if url == self.stored.base_url else []

    def _refuse_to_stop_work(self) -> None:
        changed = copy(self.instance)
        changed.base_url = self.cleaned_data["base_url"]
        changed.is_active = self.cleaned_data["is_active"]
        stopped = in_words(each for each in self.working if not each.works_with(changed))
        if not stopped:
            return
        message = f"Nothing was saved, because this would stop {stopped}. "
        if changed.base_url != self.stored.base_url and not self.cleaned_data["carry_over"]:
            message += f"To keep that work going, tick “{self['carry_over'].label}”. "
        self.add_error(None, f"{message}To let it stop, tick “{self['let_stop'].label}”.")
