"""Forms whose action must happen once, however often they are sent."""

import hashlib
import secrets
from functools import cached_property
from typing import Any

from django import forms


class OnceForm(forms.Form):
    once = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_hex)

    @cached_property
    def key(self) -> str:
        """Names this sending. A double click or a reload keeps it; a fresh form or a new answer does not."""
        if not self.cleaned_data["once"]:
            return secrets.token_hex(32)
        sent = [field.data for field in self]
        return hashlib.sha256(repr(sent).encode()).hexdigest()

    @property
    def answers(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "once"}
