from collections.abc import Callable
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import BigIntegerField
from django.http import QueryDict

from cdp.accounts.models import User, Workspace
from cdp.rating.kinds import RoundKind
from cdp.rating.models import Round
from cdp.rating.queues import MOST_CARDS
from cdp.rating.ticking import Ticked
from cdp.refusal import Refusal
from cdp.ui.forms import ids_in
from cdp.ui.once import OnceForm


class RoundForm(OnceForm):
    raters = forms.ModelMultipleChoiceField(
        User.objects.none(),
        label="Who labels",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one person."},
    )
    size = forms.IntegerField(label="How many", min_value=1, max_value=MOST_CARDS, initial=60)

    def __init__(self, data: Any, workspace: Workspace, **options: Any) -> None:
        super().__init__(data, **options)
        self.workspace = workspace
        members = User.objects.filter(memberships__workspace=workspace, is_active=True).order_by("name")
        self.fields["raters"].queryset = members  # type: ignore[attr-defined]

    def start_once(self, start: Callable[..., Round | None], *args: Any, **options: Any) -> Round | None:
        """Calls `start` with the form's answers. The same form sent again gets the round that it began.

        A refusal becomes the form's error, and gives None.
        """
        try:
            with transaction.atomic():
                # Two samples drawn at the same moment could overlap.
                self.workspace.lock()
                round_ = self.workspace.rounds.filter(form_key=self.key).first()
                if round_ is None and (round_ := start(*args, **options, **self.answers)):
                    round_.form_key = self.key
                    round_.save(update_fields=["form_key"])
                return round_
        except Refusal as refusal:
            self.add_error(None, str(refusal))
            return None


class LabelForm(forms.Form):
    card = forms.IntegerField(min_value=1, max_value=BigIntegerField.MAX_BIGINT)

    def __init__(self, data: Any, kind: RoundKind) -> None:
        super().__init__(data)
        self.fields["label"] = forms.ChoiceField(choices=kind.labels)

    def chosen(self) -> tuple[int, str]:
        """The card's id, and its label."""
        if not self.is_valid():
            raise Refusal("Choose one of the labels.", "no_label")
        return self.cleaned_data["card"], self.cleaned_data["label"]


def ticked_in(posted: QueryDict) -> Ticked:
    """Reads a labelling form's ticks. Anything but an id is passed over."""
    versions = ids_in(posted.getlist("version"))
    return Ticked(next(iter(versions), None), ids_in(posted.getlist("met")))


class CloseForm(forms.Form):
    warned_of = forms.IntegerField()
