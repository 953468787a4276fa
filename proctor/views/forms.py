from typing import Any

from django import forms
from django.core import signing
from django.db.models import QuerySet
from django.utils.translation import gettext, gettext_lazy

from cdp.ui.forms import TextField
from items.models import Item
from proctor.collecting import real_conversations
from proctor.models import (
    DEFAULT_TURNS,
    MAX_ANSWER_CHARACTERS,
    MAX_TURN_CHARACTERS,
    MOST_TURNS,
    Conversation,
    Link,
    new_token,
)

_signer = signing.Signer(salt="conversation")
WITH_MATHS_KEYS = "proctor/maths_field.html"


def explanation_field(rows: int = 3) -> TextField:
    return TextField(
        rows=rows,
        label=gettext_lazy("Your explanation"),
        max_length=MAX_TURN_CHARACTERS,
        template_name=WITH_MATHS_KEYS,
        error_messages={
            "required": gettext_lazy("Write something first."),
            "max_length": gettext_lazy("That is over 4,000 characters. Shorten it."),
        },
    )


class AnswerForm(forms.Form):
    """What a student begins with: their answer, or their explanation if the item asks for no answer."""

    ticket = forms.CharField(widget=forms.HiddenInput, initial=lambda: _signer.sign(new_token()))
    code = forms.CharField(
        label=gettext_lazy("The code from your teacher"),
        max_length=20,
        help_text=gettext_lazy("Not your name."),
    )
    answer = TextField(
        rows=1,
        label=gettext_lazy("Your answer"),
        max_length=MAX_ANSWER_CHARACTERS,
        template_name=WITH_MATHS_KEYS,
        error_messages={"required": gettext_lazy("Give an answer first.")},
    )

    def __init__(self, data: Any, asks_for_answer: bool, asks_for_code: bool = False) -> None:
        super().__init__(data)
        if not asks_for_answer:
            self.fields["answer"] = explanation_field(rows=6)
        if not asks_for_code:
            del self.fields["code"]

    def clean_ticket(self) -> str:
        try:
            return _signer.unsign(self.cleaned_data["ticket"])
        except signing.BadSignature:
            raise forms.ValidationError(gettext("Reload the page and try again.")) from None


class ShownFlagForm(forms.Form):
    """The flag and the number of turns that the teacher's page showed."""

    flag = forms.CharField()
    turns = forms.IntegerField()


class FreePlacesForm(forms.Form):
    """The latest conversation that the page counted, so that a second press frees no newer one's place."""

    up_to = forms.IntegerField(min_value=0, max_value=2**63 - 1)


class LinkForm(forms.Form):
    name = forms.CharField(
        label="Who it is for", max_length=100, help_text="Such as a class. Students do not see this."
    )
    days = forms.IntegerField(label="Days until it expires", min_value=1, max_value=365, initial=7)
    most_conversations = forms.IntegerField(min_value=1, max_value=10_000, initial=100)
    most_turns = forms.IntegerField(
        label="Turns for each student", min_value=1, max_value=MOST_TURNS, initial=DEFAULT_TURNS
    )
    asks_for_code = forms.BooleanField(
        label="Ask for a code",
        required=False,
        help_text="Hand out your own codes, to tell students apart without names.",
    )
    use_draft = forms.BooleanField(label="Use the current criteria, not the approved ones", required=False)


class ConversationFilter(forms.Form):
    """Which of an item's conversations are listed and exported."""

    link = forms.ModelChoiceField(Link.objects.none(), required=False, empty_label="Every link")
    code = forms.CharField(required=False, widget=forms.SearchInput({"placeholder": "Student's code"}))
    flagged = forms.BooleanField(label="Flagged only", required=False)

    def __init__(self, data: Any, item: Item) -> None:
        super().__init__(data)
        self.item = item
        self.fields["link"].queryset = Link.objects.filter(bot__item=item).order_by("-pk")  # type: ignore[attr-defined]
        # An address may end in a bare "?flagged".
        self.data = {"link": data.get("link"), "code": data.get("code"), "flagged": "flagged" in data}

    def conversations(self) -> QuerySet[Conversation]:
        shown = real_conversations(self.item)
        if not self.is_valid():
            return shown.none()
        if self.cleaned_data["link"]:
            shown = shown.filter(link=self.cleaned_data["link"])
        if self.cleaned_data["code"]:
            shown = shown.filter(code=self.cleaned_data["code"])
        return shown.exclude(flag="") if self.cleaned_data["flagged"] else shown


class SendForm(forms.Form):
    """The conversations to be labelled: a whole link's, or those that were ticked."""

    link = forms.ModelChoiceField(Link.objects.all(), required=False)
    conversation = forms.TypedMultipleChoiceField(coerce=int, required=False)

    def __init__(self, data: Any, item: Item) -> None:
        super().__init__(data)
        self.real = real_conversations(item)
        self.fields["conversation"].choices = self.real.values_list("pk", "code")  # type: ignore[attr-defined]

    def chosen(self) -> QuerySet[Conversation]:
        if not self.is_valid():
            return self.real.none()
        if self.cleaned_data["link"]:
            return self.real.filter(link=self.cleaned_data["link"])
        return self.real.filter(pk__in=self.cleaned_data["conversation"])
