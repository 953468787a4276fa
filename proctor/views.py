"""Conversations, for the creator."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from cdp.accounts.access import Request
from cdp.ui.paging import page_of
from items.access import get_item
from items.models import Item
from proctor import follow_up
from proctor.bots import current_setup, pin_bot, reply_models
from proctor.models import DEFAULT_TURNS, MOST_TURNS, Conversation, Link
from proctor.student_views import AnswerForm, problem_of, talk
from proctor.waiting import wait_for_reply
from scoring.setup import Setup
from scoring.stages import stage_of
from scoring.views import attempt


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


def get_conversation(request: Request, conversation_id: int) -> Conversation:
    conversation = get_object_or_404(Conversation.objects.select_related("bot__version"), pk=conversation_id)
    conversation.bot.item = get_item(request, conversation.bot.item_id)
    return conversation


def links(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    stored = Link.objects.filter(bot__item=item)
    if (revoked := request.POST.get("revoke", "")).isdecimal():
        stored.filter(pk=revoked).update(revoked=True)
        return redirect(request.path)
    form, stage = LinkForm(request.POST or None), stage_of(item)
    if not stage.approval or stage.key == "approved":
        del form.fields["use_draft"]
    if form.is_valid() and attempt(request, lambda: _make_link(request, item, **form.cleaned_data)):
        return redirect(request.path)
    listed = stored.select_related("bot__version").annotate(used=Count("conversations")).order_by("-pk")[:50]
    context = {
        "item": item,
        "form": form,
        "stage": stage,
        "repliers": reply_models(),
        "links": [(link, request.build_absolute_uri(link.get_absolute_url())) for link in listed],
    }
    return render(request, "proctor/links.html", context)


def _make_link(
    request: Request, item: Item, *, days: int, most_turns: int, use_draft: bool = False, **fields: Any
) -> Link:
    approval = None if use_draft else item.approvals.first()
    setup, run = (Setup.frozen_in(approval.run), approval.run) if approval else current_setup(item)
    bot = pin_bot(item, setup, run, reply_models(), most_turns)
    return bot.links.create(
        expires_at=timezone.now() + timedelta(days=days), created_by=request.user, **fields
    )


def try_as_student(request: Request, item_id: int) -> HttpResponse:
    item, form = get_item(request, item_id), AnswerForm(request.POST or None)
    if form.is_valid():
        started = Conversation.objects.filter(token=form.cleaned_data["ticket"], bot__item=item).first()
        if started or (bot := attempt(request, lambda: pin_bot(item, *current_setup(item), reply_models()))):
            return redirect(started or form.start(bot, None))
    return render(request, "proctor/try.html", {"item": item, "form": form, "repliers": reply_models()})


def show_conversation(request: Request, conversation_id: int) -> HttpResponse:
    """A creator's own trial goes on here; a student's conversation can only be read."""
    conversation = get_conversation(request, conversation_id)
    context: dict[str, Any] = {"item": conversation.bot.item, "conversation": conversation}
    if conversation.link_id is None and not conversation.erased:
        if "waiting" in request.GET and not wait_for_reply(conversation=conversation):
            return HttpResponse(status=204)
        context |= talk(request, conversation)
        conversation.refresh_from_db(fields=["outcome", "flag"])
    elif conversation.flag:
        Conversation.objects.filter(pk=conversation.pk).update(flag_seen=True)
    context |= {"turns": conversation.turns.all(), **problem_of(conversation.bot, conversation.token)}
    return render(request, "proctor/conversation.html" + ("#update" if request.htmx else ""), context)


def conversation_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if "queue" in request.POST:
        messages.success(request, f"Sent to the review queue: {follow_up.send_to_queue(item):,}.")
        return redirect("review", item.pk)
    if "rescore" in request.POST:
        attempt(request, lambda: follow_up.start_rescoring(item, by=request.user))
        return redirect(request.path)
    real = follow_up.real_conversations(item)
    shown = real.exclude(flag="") if "flagged" in request.GET else real
    context = {
        "item": item,
        "page": page_of(request, shown.select_related("link").prefetch_related("turns")),
        "outcomes": dict(real.order_by().values_list("outcome").annotate(Count("pk"))),
        "flagged": real.exclude(flag="").filter(flag_seen=False).count(),
        "unscored": follow_up.unscored_turns(item).count(),
        "unqueued": follow_up.not_yet_queued(item).count(),
        "job": item.jobs.filter(kind="rescoring").defer("spec").order_by("pk").last(),
    }
    return render(request, "proctor/conversations.html", context)


def export_conversations(request: Request, item_id: int) -> HttpResponse:
    return follow_up.conversations_download(get_item(request, item_id), request.GET.get("as", "csv"))
