from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.rating import queues
from cdp.rating.agreement import Agreement
from cdp.rating.kinds import kind_of
from cdp.rating.models import Card, Rating, Round

DISPUTES_SHOWN = 20


def get_round(request: Request, round_id: int, role: Role) -> Round:
    round_ = get_object_or_404(Round.objects.prefetch_related("raters"), pk=round_id)
    get_workspace(request, round_.workspace_id, role)
    return round_


def label_blind(request: Request, round_id: int) -> HttpResponse:
    round_ = get_round(request, round_id, Role.RATER)
    if request.user not in round_.raters.all():
        raise Http404
    kind, undone = kind_of(round_), None
    card_id, label = request.POST.get("card", ""), request.POST.get("label", "")
    if "undo" in request.POST:
        undone = queues.undo(round_, request.user)
    elif card_id.isdecimal() and label in dict(kind.labels):
        queues.rate(round_, int(card_id), request.user, label)
    waiting = queues.cards_for(round_, request.user)
    card = waiting.filter(pk=undone.pk).first() if undone else None
    card = card or waiting.first()
    done = Rating.objects.filter(card__round=round_, rater=request.user).count()
    context = {
        "round": round_,
        "kind": kind,
        "card": card,
        "target": card and kind.targets([card])[card.target_id],
        "outcome_url": kind.outcome_url(round_),
        "done": done,
        "total": done + waiting.count(),
        "too_late": "undo" in request.POST and not undone,
    }
    return render(request, "rating/screen.html" + ("#step" if request.htmx else ""), context)


def show_round(request: Request, round_id: int) -> HttpResponse:
    """Posting settles a disagreement, or closes the round."""
    round_ = get_round(request, round_id, Role.CREATOR)
    kind, agreement = kind_of(round_), Agreement(round_)
    if "close" in request.POST:
        queues.close(round_)
        return redirect(round_)
    if settled := _settle(request, agreement):
        agreement = Agreement(round_)
    disputed = agreement.disputed[:DISPUTES_SHOWN]
    targets = kind.targets(disputed)
    if disputed:
        round_.unblinded.add(request.user)
    context = {
        "round": round_,
        "kind": kind,
        "source_url": kind.source_url(round_),
        "agreement": agreement,
        "settled": settled,
        "left_for_me": queues.cards_for(round_, request.user).count(),
        "disputes": [(card, targets[card.target_id], agreement.labels_on(card)) for card in disputed],
    }
    return render(request, "rating/round.html", context)


def _settle(request: Request, agreement: Agreement) -> Card | None:
    """Whoever settled a card may settle it again, to put a slip right."""
    kind, label = agreement.kind, request.POST.get("label", "")
    card = next((card for card in agreement.cards if str(card.pk) == request.POST.get("card")), None)
    if card is None or label not in dict(kind.labels):
        return None
    if card in agreement.disputed or (
        card.settled_by == request.user and kind.still_has(card, card.final_label)
    ):
        queues.settle(card, label, request.user)
        return card
    return None
