"""The student's pages. Their templates get only the problem and what was said, so nothing else can leak."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from cdp.ui.forms import TextField
from proctor import conversations
from proctor.models import MAX_TURN_CHARACTERS, Bot, Conversation, Link, new_token
from proctor.neutral import CLOSING, OPENING
from proctor.waiting import wait_for_reply

# A student who began before the link expired may finish.
GRACE = timedelta(hours=1)
_signer = signing.Signer(salt="conversation")


class AnswerForm(forms.Form):
    ticket = forms.CharField(widget=forms.HiddenInput, initial=lambda: _signer.sign(new_token()))
    code = forms.CharField(label="The code from your teacher", max_length=20, help_text="Not your name.")
    answer = TextField(
        rows=1, label="Your answer", max_length=500, error_messages={"required": "Give an answer first."}
    )

    def __init__(self, data: Any, asks_for_code: bool = False) -> None:
        super().__init__(data)
        if not asks_for_code:
            del self.fields["code"]

    def clean_ticket(self) -> str:
        try:
            return _signer.unsign(self.cleaned_data["ticket"])
        except signing.BadSignature:
            raise forms.ValidationError("Reload the page and try again.") from None

    def start(self, bot: Bot, link: Link | None) -> Conversation:
        typed = self.cleaned_data
        return conversations.start(
            bot, link, token=typed["ticket"], answer=typed["answer"], code=typed.get("code", "")
        )


class TurnForm(forms.Form):
    number = forms.IntegerField(widget=forms.HiddenInput)
    text = TextField(
        label="Your explanation",
        max_length=MAX_TURN_CHARACTERS,
        error_messages={
            "required": "Write something first.",
            "max_length": "That is over 4,000 characters. Shorten it.",
        },
    )


@login_not_required
@never_cache
def student_start(request: HttpRequest, token: str) -> HttpResponse:
    link = Link.objects.select_related("bot").filter(token=token).first()
    if link is None or not link.is_open:
        return _closed(request)
    form = AnswerForm(request.POST or None, link.asks_for_code)
    if form.is_valid():
        try:
            return redirect("student_talk", form.start(link.bot, link).token)
        except conversations.LinkClosed as refusal:
            form.add_error(None, str(refusal))
    return render(request, "proctor/start.html", {"form": form, **problem_of(link.bot, token)})


@login_not_required
@never_cache
def student_talk(request: HttpRequest, token: str) -> HttpResponse:
    if "waiting" in request.GET and not wait_for_reply(conversation__token=token):
        return HttpResponse(status=204)
    is_fragment = getattr(request, "htmx", None)
    with conversations.taking_turns():
        conversation = _open_conversation(token)
        if conversation is None:
            return HttpResponseClientRefresh() if is_fragment else _closed(request)
        return render(
            request, "proctor/chat.html" if is_fragment else "proctor/talk.html", talk(request, conversation)
        )


@login_not_required
def student_figure(request: HttpRequest, token: str) -> HttpResponse:
    holder = _open_conversation(token) or get_object_or_404(Link, token=token)
    if (isinstance(holder, Link) and not holder.is_open) or holder.bot.figure is None:
        raise Http404
    return HttpResponse(bytes(holder.bot.figure.content), content_type=holder.bot.figure.media_type)


def talk(request: HttpRequest, conversation: Conversation) -> dict[str, Any]:
    """Takes a turn if one was posted."""
    form = TurnForm(request.POST or None)
    if form.is_valid():
        conversations.say(conversation, **form.cleaned_data)
    turns = list(conversation.turns.defer("steps", "verdicts"))
    is_thinking = bool(turns) and turns[-1].answered_at is None
    # Text that was not saved, as from a second tab, goes back in the box.
    unsaved = (
        request.POST.get("text", "") if form.errors else getattr(form, "cleaned_data", {}).get("text", "")
    )
    if not form.errors:
        saved = unsaved in (turn.text for turn in turns)
        form = TurnForm(
            None, initial={"number": len(turns) + 1, "text": unsaved if unsaved and not saved else ""}
        )
    is_over = bool(turns) and not is_thinking and (not turns[-1].reply or bool(conversation.outcome))
    lines = [
        ("proctor", OPENING),
        *(line for turn in turns for line in (("student", turn.text), ("proctor", turn.reply))),
    ]
    return {
        "answer": conversation.initial_answer,
        "lines": [line for line in lines if line[1]] + [("proctor", CLOSING)] * is_over,
        "is_thinking": is_thinking,
        "is_over": is_over,
        "form": form,
        **problem_of(conversation.bot, conversation.token),
    }


def problem_of(bot: Bot, token: str) -> dict[str, str]:
    return {
        "problem": bot.frozen_rubric["problem"],
        "figure_description": bot.frozen_rubric["figure_description"],
        "figure_url": reverse("student_figure", args=[token]) if bot.figure_id else "",
    }


def _open_conversation(token: str) -> Conversation | None:
    conversation = (
        Conversation.objects.select_related("bot", "link").filter(token=token, erased=False).first()
    )
    link = conversation and conversation.link
    return None if not link or link.revoked or timezone.now() > link.expires_at + GRACE else conversation


def _closed(request: HttpRequest) -> HttpResponse:
    return render(request, "proctor/closed.html", status=410)
