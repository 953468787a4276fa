"""Conversations, for the creator."""

from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request
from cdp.jobs.refusals import attempt
from cdp.ui.paging import page_of
from items.access import get_item
from proctor import collecting, rescoring
from proctor.access import get_conversation
from proctor.bots import current_setup, make_link, pin_bot, reply_models, trouble_of
from proctor.chat import problem_of, talk
from proctor.exporting import conversations_download
from proctor.forms import AnswerForm, LinkForm
from proctor.models import Conversation, Link
from proctor.waiting import wait_for_reply
from scoring.stages import stage_of


def links(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if not item.versions.exists():
        return render(request, "proctor/needs_criteria.html", {"item": item})
    stored = Link.objects.filter(bot__item=item)
    if (revoked := request.POST.get("revoke", "")).isdecimal():
        stored.filter(pk=revoked).update(revoked=True)
        return redirect(request.path)
    form, stage = LinkForm(request.POST or None), stage_of(item)
    if not stage.approval or stage.key in ("approved", "approval_failing"):
        del form.fields["use_draft"]
    if form.is_valid() and attempt(request, lambda: make_link(item, by=request.user, **form.cleaned_data)):
        return redirect(request.path)
    listed = (
        stored.select_related("bot__version", "bot__item")
        .annotate(used=Count("conversations"))
        .order_by("-pk")[:50]
    )
    troubles = trouble_of([link.bot for link in listed if link.is_open], item.workspace_id)
    context = {
        "item": item,
        "form": form,
        "stage": stage,
        "repliers": reply_models(),
        "links": [
            (link, request.build_absolute_uri(link.get_absolute_url()), troubles.get(link.bot_id))
            for link in listed
        ],
    }
    return render(request, "proctor/links.html", context)


def try_as_student(request: Request, item_id: int) -> HttpResponse:
    item, form = get_item(request, item_id), AnswerForm(request.POST or None)
    if not item.versions.exists():
        return render(request, "proctor/needs_criteria.html", {"item": item})
    if form.is_valid():
        started = Conversation.objects.filter(token=form.cleaned_data["ticket"], bot__item=item).first()
        if started:
            return redirect(started)
        if bot := attempt(request, lambda: pin_bot(item, *current_setup(item), reply_models())):
            return redirect(form.start(bot, None))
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
        messages.success(request, f"Sent to the review queue: {collecting.send_to_queue(item):,}.")
        return redirect("review", item.pk)
    if "rescore" in request.POST:
        for refusal in rescoring.start_rescoring(item, by=request.user):
            messages.error(request, refusal)
        return redirect(request.path)
    real = collecting.real_conversations(item)
    shown = real.exclude(flag="") if "flagged" in request.GET else real
    context = {
        "item": item,
        "page": page_of(request, shown.select_related("link").prefetch_related("turns")),
        "outcomes": dict.fromkeys(Conversation.Outcome.values, 0)
        | dict(real.order_by().values_list("outcome").annotate(Count("pk"))),
        "flagged": real.exclude(flag="").filter(flag_seen=False).count(),
        "unscored": rescoring.unscored_turns(item).count(),
        "unqueued": collecting.not_yet_queued(item).count(),
        "job": item.jobs.filter(kind="rescoring").defer("spec").order_by("pk").last(),
    }
    return render(request, "proctor/conversations.html", context)


def export_conversations(request: Request, item_id: int) -> HttpResponse:
    return conversations_download(get_item(request, item_id), request.GET.get("as", "csv"))
