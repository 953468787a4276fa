"""Getting in, and passwords."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from cdp.accounts import joining
from cdp.accounts.forms import AccountForm, AskForResetForm, ChangePasswordForm, NewPasswordForm, SignInForm
from cdp.accounts.models import User

BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not joining.is_first_admin_path(request.path):
        return render(request, "accounts/dead_link.html", status=404)
    form = AccountForm(request.POST or None)
    if form.is_valid():
        user = joining.create_first_admin(**form.cleaned_data)
        login(request, user, BACKEND)
        return redirect("home")
    return render(request, "accounts/first_admin.html", {"form": form})


@login_not_required
@transaction.atomic
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = joining.claim_invitation(token)
    if invitation is None:
        return render(request, "accounts/dead_link.html", status=404)

    user = request.user if isinstance(request.user, User) else None
    if user and not joining.needs(invitation, user):
        return render(request, "accounts/already_a_member.html", {"invitation": invitation})

    form = AccountForm(request.POST or None, initial={"email": invitation.email})
    if user is None and form.is_valid():
        user = User.objects.create_user(**form.cleaned_data)
        login(request, user, BACKEND)
    if user and request.method == "POST":
        joining.accept(invitation, by=user)
        return redirect(invitation.workspace)
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"no_accounts": not User.objects.exists()}


class SaysPasswordChanged(SuccessMessageMixin):
    def get_success_message(self, cleaned_data: dict[str, Any]) -> str:
        if cleaned_data.get("keep_tokens") is False:
            return "Your password is changed, and your API tokens are revoked."
        return "Your password is changed."


class ChangePassword(SaysPasswordChanged, auth_views.PasswordChangeView):
    template_name = "accounts/change_password.html"
    form_class = ChangePasswordForm
    success_url = reverse_lazy("home")


class AskForReset(SuccessMessageMixin, auth_views.PasswordResetView):
    template_name = "accounts/ask_for_reset.html"
    email_template_name = "accounts/reset_email.txt"
    success_url = reverse_lazy("sign_in")
    form_class = AskForResetForm
    success_message = (
        "If that email has an account, a link is on its way. If none arrives, ask a site admin for one."
    )

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"sends_email": bool(settings.EMAIL_HOST)}

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not settings.EMAIL_HOST:
            return self.get(request, *args, **kwargs)
        return super().post(request, *args, **kwargs)


class ResetPassword(SaysPasswordChanged, auth_views.PasswordResetConfirmView):
    template_name = "accounts/reset_password.html"
    form_class = NewPasswordForm
    post_reset_login = True
    post_reset_login_backend = BACKEND
    success_url = reverse_lazy("home")
