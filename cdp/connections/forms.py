from copy import copy
from typing import Any
from urllib.parse import urlsplit

from django import forms

from cdp.connections.choices import ModelChoice, available_models, default_model
from cdp.connections.dependents import dependents_of, in_words
from cdp.connections.editing import CARRY_OVER, LET_STOP
from cdp.connections.models import Connection, ModelRole
from cdp.llm.providers import DATA_RULES, DEFAULT_MODEL, PROVIDERS, provider_behind
from cdp.refusal import Refusal
from cdp.ui.forms import SettingsForm, TextField


class ModelField(forms.ChoiceField):
    """A choice of one model. It cleans to a ModelChoice."""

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
    """A choice of several models. `without_model` names what stands in for a language model."""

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
            (key, str(choice) if choice.is_language_model else without_model)
            for key, choice in self.by_key.items()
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
        label=CARRY_OVER,
        required=False,
        help_text=(
            "Only if it serves the same models, as when you correct a mistake. Jobs, links and conversations "
            "that began at an earlier address will then send their text here."
        ),
    )
    let_stop = forms.BooleanField(label=LET_STOP, required=False)
    field_order = ["name", "base_url", "carry_over", "key", "names", "is_active", "let_stop"]

    class Meta:
        model = Connection
        fields = ["name", "base_url", "is_active"]

    def __init__(self, data: Any, instance: Connection) -> None:
        initial = {"names": "\n".join(instance.model_names)}
        if not instance.pk:
            preset = PROVIDERS[instance.provider]
            names = DEFAULT_MODEL if instance.provider == "openai" else ""
            initial = {"name": preset.label, "base_url": preset.base_url, "names": names}
        # A copy, because validating changes the form's instance.
        super().__init__(data, instance=copy(instance), initial=initial)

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

        address = self.fields["base_url"]
        if instance.provider == "vllm":
            address.help_text = "vLLM's usual port, 8000, is CDP's too. Start it with --port 8001."
        if instance.from_environment:
            del self.fields["key"]
            address.disabled = True
            address.help_text = "Set by OPENAI_BASE_URL; the key is in OPENAI_API_KEY."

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
        if self.errors:
            self._ask_for_key_again()

    @property
    def answers(self) -> dict[str, Any]:
        """What `save_connection` takes."""
        answers = dict(self.cleaned_data)
        answers["model_names"] = answers.pop("names")
        return answers

    def show_refusal(self, refusal: Refusal) -> None:
        self.add_error("key" if refusal.code == "needs_key" else None, str(refusal))
        self._ask_for_key_again()

    def _ask_for_key_again(self) -> None:
        if self.cleaned_data.get("key"):
            self.add_error("key", "Enter the key again: it is never sent back to the page.")
