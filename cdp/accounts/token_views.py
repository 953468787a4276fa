"""A person's own API tokens."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts import tokens
from cdp.accounts.access import Request
from cdp.accounts.forms import TokenForm
from cdp.ui.paging import page_of


def token_list(request: Request) -> HttpResponse:
    """Lists them. Posting makes one, which only the reply holds: it is in no address, session or log."""
    form = TokenForm(request.POST or None)
    secret = ""
    if form.is_valid():
        secret = tokens.make_token(by=request.user, key=form.key, **form.answers)
        form = TokenForm()

    own = tokens.working_tokens().filter(user=request.user).order_by("-pk")
    context = {"form": form, "secret": secret, "page": page_of(request, own)}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=token_id)
    if tokens.revoke_token(token, by=request.user):
        messages.success(request, f"“{token}” is revoked, and no longer works.")
    else:
        messages.info(request, f"“{token}” was already revoked.")
    return redirect("api_tokens")
