from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.utils import timezone

from cdp.classes.models import MAX_NAME_CHARACTERS
from cdp.ui.forms import SettingsForm, TextField

USUALLY_OPEN = timedelta(days=7)


@cache
def time_zones() -> list[tuple[str, str]]:
    places = sorted(zone for zone in available_timezones() if "/" in zone)
    return [(zone, zone.replace("_", " ")) for zone in ["UTC", *places]]


def usual_closing() -> datetime:
    return timezone.make_naive(timezone.now() + USUALLY_OPEN).replace(hour=23, minute=59)


class ClassNameForm(forms.Form):
    name = forms.CharField(label="Name of the class", max_length=MAX_NAME_CHARACTERS)


class PupilsForm(forms.Form):
    pupils = TextField(
        rows=6,
        strip=False,
        help_text="Paste names or nicknames, one on each line or from a spreadsheet. Or just type how many.",
    )


class NewClassForm(PupilsForm, ClassNameForm):
    pass


class MorePupilsForm(PupilsForm):
    had = forms.IntegerField(widget=forms.HiddenInput, required=False)


class PupilForm(SettingsForm):
    name = forms.CharField(label="Name or nickname", max_length=MAX_NAME_CHARACTERS)
    reference = forms.CharField(
        label="School's id or email",
        max_length=MAX_NAME_CHARACTERS,
        required=False,
        help_text="Optional. It goes with their marks, so that a gradebook can match them.",
    )


class AssignmentForm(forms.Form):
    title = forms.CharField(
        max_length=MAX_NAME_CHARACTERS,
        help_text="Pupils see it. If you give none, it is the day's date.",
        required=False,
    )
    closes_at = forms.DateTimeField(
        label="Closes",
        initial=usual_closing,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )
    time_zone = forms.ChoiceField(choices=time_zones, initial="UTC")

    @property
    def answers(self) -> dict[str, Any]:
        """What was typed, with the closing time read on the chosen zone's clock."""
        zone = ZoneInfo(self.cleaned_data["time_zone"])
        return self.cleaned_data | {"closes_at": self.cleaned_data["closes_at"].replace(tzinfo=zone)}


class ChangeAssignmentForm(SettingsForm, AssignmentForm):
    pass
