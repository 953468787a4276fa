from collections.abc import Collection
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.rating import queues, settling, unblinding
from cdp.rating.agreement import Agreement
from cdp.rating.forms import CloseForm, LabelForm, ticked_in
from cdp.rating.kinds import kind_of
from cdp.rating.models import Card, Rating, Round
from cdp.refusal import Refusal
from cdp.ui.paging import page_of

DISPUTES_A_PAGE = 20


def get_round(request: Request, round_id: int, role: Role) -> Round:
    round_ = get_object_or_404(Round.objects.prefetch_related("raters"), pk=round_id)
    get_workspace(request, round_.workspace_id, role)
    return round_


def get_own_round(request: Request, round_id: int) -> Round:
    round_ = get_round(request, round_id, Role.RATER)
    if not queues.is_rater_of(round_, request.user):
        raise Http404
    return round_


def label_blind(request: Request, round_id: int) -> HttpResponse:
    round_ = get_own_round(request, round_id)
    if request.method == "POST":
        card_id = None
        ticked = ticked_in(request.POST)
        try:
            card_id, label = LabelForm(request.POST, kind_of(round_)).chosen()
            queues.rate(round_, card_id, request.user, label, ticked)
        except Refusal as refusal:
            said = f"Your label was not saved. {refusal}"
            return _screen(request, round_, again=card_id, ticked=ticked.ids, refusal=said)
    return _screen(request, round_)


@require_POST
def undo_label(request: Request, round_id: int) -> HttpResponse:
    round_ = get_own_round(request, round_id)
    try:
        undone = queues.undo(round_, request.user)
    except Refusal as refusal:
        return _screen(request, round_, refusal=str(refusal))
    return _screen(request, round_, again=undone.card_id, ticked=undone.ticked_ids)


def _screen(
    request: Request,
    round_: Round,
    *,
    again: int | None = None,
    ticked: Collection[int] = (),
    refusal: str = "",
) -> HttpResponse:
    """Shows the next card, or the card `again` with its ticks if that is still waiting."""
    kind = kind_of(round_)
    stopped = queues.why_stopped(round_)
    waiting = queues.cards_for(round_, request.user)
    card = waiting.filter(pk=again).first() if again else None
    card = None if stopped else card or waiting.first()
    done = Rating.objects.filter(card__round=round_, rater=request.user).count()
    tick_list = kind.tick_list(round_)

    context = {
        "round": round_,
        "kind": kind,
        "tick_list": tick_list,
        "boxes": tick_list and tick_list.boxes(ticked if card and card.pk == again else ()),
        "card": card,
        "target": card and kind.targets([card])[card.target_id],
        "outcome_url": kind.outcome_url(round_),
        "done": done,
        "total": done + waiting.count(),
        "stopped": stopped,
        "refusal": refusal,
    }
    return render(request, "rating/screen.html" + ("#step" if request.htmx else ""), context)


def show_round(request: Request, round_id: int) -> HttpResponse:
    round_ = get_round(request, round_id, Role.CREATOR)
    agreement = Agreement(round_)
    page = page_of(request, agreement.disputed, DISPUTES_A_PAGE)
    stopped = queues.why_stopped(round_)

    context = {
        "round": round_,
        "kind": agreement.kind,
        "source_url": agreement.kind.source_url(round_),
        "agreement": agreement,
        "stopped": stopped,
        "left_for_me": 0 if stopped else queues.cards_for(round_, request.user).count(),
        "page": page,
        "disputes": _disputes(agreement, list(page)),
        "to_unblind": unblinding.still_blind([round_], request.user) if page else [],
        "settled": _just_settled(request, agreement),
    }
    return render(request, "rating/round.html", context)


def _disputes(agreement: Agreement, cards: list[Card]) -> list[dict]:
    kind = agreement.kind
    targets = kind.targets(cards)
    labels_now = kind.labels_now(cards)
    return [
        {
            "card": card,
            "target": targets[card.target_id],
            "given": agreement.labels_on(card),
            "newer": [kind.name_of(label) for label in labels_now[card.pk] if label != card.earlier_label],
            "seen": settling.state_of(card, labels_now[card.pk]),
        }
        for card in cards
    ]


def _just_settled(request: Request, agreement: Agreement) -> dict | None:
    """The card that the address names, while this person's settling of it still stands."""
    card = next((card for card in agreement.cards if str(card.pk) == request.GET.get("settled")), None)
    if card is None or card.settled_by_id != request.user.pk:
        return None
    labels_now = agreement.kind.labels_now([card])[card.pk]
    if set(labels_now) - {card.final_label}:
        return None
    name = agreement.kind.name_of(card.final_label)
    return {"card": card, "name": name, "seen": settling.state_of(card, labels_now)}


@require_POST
def unblind(request: Request, round_id: int) -> HttpResponse:
    unblinding.unblind(get_round(request, round_id, Role.CREATOR), by=request.user)
    return HttpResponse(status=204)


@require_POST
def settle_card(request: Request, round_id: int) -> HttpResponse:
    round_ = get_round(request, round_id, Role.CREATOR)
    place = {"page": request.POST.get("page", "1")}
    try:
        card_id, label = LabelForm(request.POST, kind_of(round_)).chosen()
        settling.settle_dispute(round_, card_id, label, seen=request.POST.get("seen", ""), by=request.user)
        place["settled"] = str(card_id)
    except Refusal as refusal:
        # Shown on the refreshed page, since a toast would leave the stale one in place.
        messages.error(request, str(refusal))
    return redirect(f"{round_.get_absolute_url()}?{urlencode(place)}")


@require_POST
def close_round(request: Request, round_id: int) -> HttpResponse:
    round_ = get_round(request, round_id, Role.CREATOR)
    form = CloseForm(request.POST)
    warned_of = form.cleaned_data["warned_of"] if form.is_valid() else 0
    settling.close(round_, warned_of=warned_of, by=request.user)
    return redirect(round_)
