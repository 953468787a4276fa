"""A creator's pages for links, trials and students' conversations."""

from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from items.access import get_item
from proctor import alerts, collecting, conversations, links, places
from proctor.access import get_conversation, get_link
from proctor.engine import rescoring
from proctor.exporting import conversations_download
from proctor.models import Conversation, Link
from proctor.pinning import reply_models, trouble_of
from proctor.views.chat import TurnForm, chat_context, wait_for_reply
from proctor.views.forms import (
    AnswerForm,
    ConversationFilter,
    FreePlacesForm,
    LinkForm,
    SendForm,
    ShownFlagForm,
)
from proctor.views.reading import reading_context
from scoring.signoff.standing import standing_of

LINKS_A_PAGE = 20


def link_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if not item.versions.exists():
        return render(request, "proctor/needs_criteria.html", {"item": item})

    form = LinkForm(request.POST or None)
    standing = standing_of(item)
    if not standing.has_unapproved_work or item.workspace.needs_second_person:
        del form.fields["use_draft"]
    if form.is_valid():
        try:
            links.make_link(item, by=request.user, **form.cleaned_data)
            return redirect(request.path)
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    stored = Link.objects.filter(bot__item=item, api_approval=None)
    counted = stored.select_related("bot__version", "bot__item").annotate(
        used=Count("conversations"),
        taken=Count("conversations", filter=Q(conversations__holds_place=True)),
        latest=Max("conversations"),
    )
    page = page_of(request, counted.order_by("-pk"), LINKS_A_PAGE)
    troubles = trouble_of([link.bot for link in page if link.is_open], item.workspace_id)

    context = {
        "item": item,
        "form": form,
        "standing": standing,
        "repliers": reply_models(item.language),
        "page": page,
        "links": [
            (link, request.build_absolute_uri(link.get_absolute_url()), troubles.get(link.bot_id))
            for link in page
        ],
    }
    return render(request, "proctor/links.html", context)


@require_POST
def close_link(request: Request, link_id: int) -> HttpResponse:
    link = get_link(request, link_id)
    links.close_link(link, by=request.user)
    messages.success(request, f"The link for {link} is closed.")
    return redirect(reverse("links", args=[link.bot.item_id], query=request.GET))


@require_POST
def free_places(request: Request, link_id: int) -> HttpResponse:
    link = get_link(request, link_id)
    form = FreePlacesForm(request.POST)
    if not form.is_valid():
        raise Refusal("Open the item's links, and free the places there.", "stale")

    freed = places.free_places(link, by=request.user, **form.cleaned_data)
    messages.success(request, f"Places freed for {link}: {freed:,}. The conversations are kept.")
    return redirect(reverse("links", args=[link.bot.item_id], query=request.GET))


def try_as_student(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if not item.versions.exists():
        return render(request, "proctor/needs_criteria.html", {"item": item})

    form = AnswerForm(request.POST or None, item.asks_for_answer)
    if form.is_valid():
        typed = form.cleaned_data
        try:
            trial = places.start_trial(item, token=typed["ticket"], answer=typed["answer"], by=request.user)
            return redirect(trial)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(
        request, "proctor/try.html", {"item": item, "form": form, "repliers": reply_models(item.language)}
    )


def show_conversation(request: Request, conversation_id: int) -> HttpResponse:
    """Shows a conversation. A creator's own trial goes on here; a student's can only be read."""
    conversation = get_conversation(request, conversation_id)
    form = TurnForm(request.POST or None)
    if "waiting" in request.GET and not wait_for_reply(conversation.token):
        return HttpResponse(status=204)
    if form.is_valid():
        conversations.say_in_trial(conversation, by=request.user, **form.cleaned_data)

    link = conversation.link
    same_link = link.conversations.all() if link else Conversation.objects.none()
    context = {
        **(chat_context(conversation, form) if conversation.is_open_trial else {}),
        **reading_context(conversation, request.membership.workspace.retention_days),
        "item": conversation.bot.item,
        # As the list has them, with the newest first.
        "previous": same_link.filter(pk__gt=conversation.pk).last(),
        "next": same_link.filter(pk__lt=conversation.pk).first(),
    }
    return render(request, "proctor/conversation.html" + ("#update" if request.htmx else ""), context)


@require_POST
def mark_read(request: Request, conversation_id: int) -> HttpResponse:
    """A flagged conversation's page posts this as it loads."""
    conversation = get_conversation(request, conversation_id)
    form = ShownFlagForm(request.POST)
    if form.is_valid():
        alerts.mark_read(conversation, by=request.user, **form.cleaned_data)
    return HttpResponse(status=204)


@require_POST
def clear_flag(request: Request, conversation_id: int) -> HttpResponse:
    conversation = get_conversation(request, conversation_id)
    form = ShownFlagForm(request.POST)
    if not form.is_valid():
        raise Refusal("Open the conversation, and clear its flag there.", "stale")

    if alerts.clear_flag(conversation, by=request.user, **form.cleaned_data):
        messages.success(request, "The flag is cleared, and the conversation is back in the review queue.")
    else:
        messages.success(request, "The flag is cleared.")
    return redirect(conversation)


def conversation_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    real = collecting.real_conversations(item)
    filters = ConversationFilter(request.GET, item)
    shown = filters.conversations()

    page = page_of(request, shown.prefetch_related("link", "bot__item", "turns"))
    on_page = real.filter(pk__in=[each.pk for each in page])
    link = filters.cleaned_data.get("link")
    outcomes = dict(shown.order_by().values_list("outcome").annotate(Count("pk")))

    context = {
        "item": item,
        "filters": filters,
        "link": link,
        "page": page,
        "has_any": real.exists(),
        "outcomes": dict.fromkeys(Conversation.Outcome.values, 0) | outcomes,
        "unscored_shown": rescoring.last_turns_unscored(shown).count(),
        "flagged": real.exclude(flag="").filter(flag_seen=False).count(),
        "unscored": rescoring.unscored_turns(item).count(),
        "sendable": set(collecting.sendable(on_page).values_list("pk", flat=True)),
        "sent": set(collecting.already_sent(on_page).values_list("pk", flat=True)),
        "sendable_in_link": collecting.sendable(shown).count() if link else 0,
        "job": rescoring.current_job(item),
    }
    return render(request, "proctor/conversations.html", context)


@require_POST
def send_conversations(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    sending = collecting.send_to_queue(item, SendForm(request.POST, item).chosen(), by=request.user)
    held_back = f" Flagged, and so held back: {sending.held_back:,}." if sending.held_back else ""
    messages.success(request, f"Sent to the review queue: {sending.sent:,}.{held_back}")
    return redirect("review", item.pk)


@require_POST
def rescore(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    for refusal in rescoring.start_rescoring(item, by=request.user):
        messages.error(request, refusal)
    return redirect("conversations", item.pk)


def export_conversations(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    shown = ConversationFilter(request.GET, item).conversations()
    return conversations_download(item, shown, request.GET.get("as", "csv"))
