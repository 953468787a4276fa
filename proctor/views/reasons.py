"""Asking the local model why it scored a turn as it did, and watching for its answer."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from cdp.accounts.access import Request
from proctor.access import get_conversation
from proctor.models import Turn
from proctor.reasons import KIND, explain_turn


@require_GET
def show_turn_reasons(request: Request, turn_id: int) -> HttpResponse:
    return _render(request, _get_turn(request, turn_id))


@require_POST
def ask_turn_reasons(request: Request, turn_id: int) -> HttpResponse:
    turn = _get_turn(request, turn_id)
    explain_turn(turn, by=request.user)
    return _render(request, turn)


def _get_turn(request: Request, turn_id: int) -> Turn:
    turn = get_object_or_404(Turn, pk=turn_id)
    turn.conversation = get_conversation(request, turn.conversation_id)
    return turn


def _render(request: Request, turn: Turn) -> HttpResponse:
    context = {"turn": turn, "kind": KIND, "criteria": turn.conversation.bot.rubric.criteria}
    return render(request, "proctor/turn_verdicts.html", context)
