import logging
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.core import mail
from django.template.defaultfilters import pluralize

from cdp.accounts.inviting import can_email
from cdp.accounts.models import Role, User, Workspace
from cdp.accounts.people import Invitee, read_people
from cdp.accounts.tokens import revoke_tokens_of, working_tokens
from cdp.accounts.workspaces import SETTINGS
from cdp.ui.forms import SettingsForm
from cdp.ui.once import OnceForm

logger = logging.getLogger(__name__)

PASSWORD_HELP = "At least 10 characters."


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That email and password do not match an account.",
    }


class AccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=100, widget=forms.TextInput({"autofocus": True}))
    email = forms.EmailField(max_length=254, help_text="You sign in with this.")
    password = forms.CharField(
        strip=False,
        help_text=PASSWORD_HELP,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if User.objects.filter(email__iexact=email).exists():
            raise forms.ValidationError("This email already has an account. Sign in to join with it.")
        return email


class AskForResetForm(auth_forms.PasswordResetForm):
    def clean(self) -> None:
        """Tries the mail server for every address alike, so that a failure names no account."""
        if self.errors:
            return
        try:
            with mail.get_connection():
                pass
        except OSError as error:
            logger.warning("The mail server cannot be used: %s", type(error).__name__)
            raise forms.ValidationError(
                "This site cannot send email just now, so no link was sent. "
                "Try again later, or ask a site admin for a reset link."
            ) from error


class NewPasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].help_text = ""
        # Whoever knew the old password could have made one.
        if count := working_tokens().filter(user=self.user).count():
            self.fields["keep_tokens"] = forms.BooleanField(
                label=f"Keep my {count:,} API token{pluralize(count)} working",
                required=False,
                help_text="Otherwise they are revoked. Keep them only if nobody else knew your password.",
            )

    def save(self, commit: bool = True) -> Any:
        if not self.cleaned_data.get("keep_tokens"):
            revoke_tokens_of(self.user)
        return super().save(commit)


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    pass


class WorkspaceForm(SettingsForm, forms.ModelForm):
    class Meta:
        model = Workspace
        fields = SETTINGS
        labels = {
            "mcc_target": "Lowest agreement (MCC)",
            "fpr_target": "Highest share wrongly accepted (FPR)",
        }
        help_texts = {
            "mcc_target": "With the labels: 1 is perfect, and 0 is guessing. Usually 0.8.",
            "fpr_target": "Of the responses that are not correct. Usually 0.1, which is one in ten.",
            "kappa_target": "Agreement beyond chance. It does not decide readiness. Usually 0.81.",
        }


class NewWorkspaceForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="A team, a department or a course.")


class InvitationForm(OnceForm):
    people = forms.CharField(
        label="Who it is for",
        max_length=50_000,
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 4, "spellcheck": "false"}),
        help_text="Names or email addresses, one person a line. Paste from an email or a spreadsheet.",
    )
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int, initial=Role.CREATOR)
    by_email = forms.BooleanField(label="Email each address its link", required=False, initial=True)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not can_email():
            del self.fields["by_email"]

    def clean_people(self) -> list[Invitee]:
        """With nobody named, there is one link, for anyone."""
        return read_people(self.cleaned_data["people"]) or [Invitee()]


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int)


class TokenForm(OnceForm):
    name = forms.CharField(label="What it is for", max_length=100, help_text="Such as the program’s name.")
    scoring_only = forms.BooleanField(
        label="Limit it to scoring",
        required=False,
        initial=True,
        help_text="It can then score with approved items and hold conversations, and read nothing else.",
    )
