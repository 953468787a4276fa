from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.forms import BaseInlineFormSet
from django.http import HttpRequest
from django.template.response import TemplateResponse

from cdp.accounts.joining import password_reset_path, set_up_workspace, withdraw_lapsed
from cdp.accounts.models import ApiToken, Invitation, Membership, Role, User, Workspace
from cdp.accounts.tokens import revoke_token, revoke_tokens_of
from cdp.accounts.workspaces import NEEDS_AN_ADMIN
from cdp.ui.admin import ReadOnlyAdmin

admin.site.unregister(Group)


class KeepsAnAdmin(BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return

        admins = Membership.objects.filter(role=Role.ADMIN)
        shown = self.get_queryset()
        staying = [form.instance for form in self.forms if form not in self.deleted_forms]
        after_saving = [*staying, *admins.exclude(pk__in=shown)]
        with_an_admin = {each.workspace_id for each in after_saving if each.role == Role.ADMIN}
        if admins.filter(pk__in=shown).exclude(workspace__in=with_an_admin).exists():
            raise ValidationError(NEEDS_AN_ADMIN)


class MembershipInline(admin.TabularInline):
    model = Membership
    formset = KeepsAnAdmin
    extra = 0


class MakesAdmins(admin.ModelAdmin):
    """A page on which a former admin can be made one again."""

    inlines = [MembershipInline]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        withdraw_lapsed()
        super().save_model(request, obj, form, change)

    def take_on_unmanaged(self, request: Any, workspaces: QuerySet[Workspace]) -> None:
        """With no active admin, nobody could manage a workspace, or read the alerts of an untaught class."""
        for workspace in workspaces.exclude(pk__in=Membership.objects.active_admins().values("workspace")):
            workspace.memberships.update_or_create(user=request.user, defaults={"role": Role.ADMIN})
            self.message_user(request, f"“{workspace}” had no active admin, so you are now its admin.")


@admin.register(User)
class UserAdmin(MakesAdmins):
    fields = ["name", "email", "is_active", "is_site_admin", "last_login"]
    list_display = ["name", "email", "is_active", "is_site_admin", "last_login"]
    readonly_fields = ["last_login"]
    list_filter = ["is_active", "is_site_admin"]
    search_fields = ["name", "email"]
    actions = ["make_reset_links"]

    # People join by invitation, and are deactivated rather than deleted so that their work keeps its author.
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody can lock themselves out, so one site admin always remains.
        return [*self.readonly_fields, *(["is_active", "is_site_admin"] if obj == request.user else [])]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # So that none comes back to life with the account.
        if not obj.is_active:
            revoke_tokens_of(obj)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        self.take_on_unmanaged(request, form.instance.workspaces)

    @admin.action(description="Make password reset links")
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> TemplateResponse:
        links = [(user, request.build_absolute_uri(password_reset_path(user))) for user in users]
        return TemplateResponse(request, "accounts/reset_links.html", {"links": links})


@admin.register(Workspace)
class WorkspaceAdmin(MakesAdmins):
    list_display = ["name", "mcc_target", "fpr_target", "kappa_target"]
    search_fields = ["name"]

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change:
            set_up_workspace(form.instance)
        self.take_on_unmanaged(request, Workspace.objects.filter(pk=form.instance.pk))


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    list_display = ["workspace", "note", "email", "role", "created_by", "expires_at", "accepted_by"]
    list_select_related = ["workspace", "created_by", "accepted_by"]


@admin.register(ApiToken)
class ApiTokenAdmin(ReadOnlyAdmin):
    list_display = ["name", "user", "ending", "scoring_only", "created_at", "last_used_at", "revoked_at"]
    list_select_related = ["user"]
    search_fields = ["name", "ending", "user__name", "user__email"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: Any, tokens: QuerySet[ApiToken]) -> None:
        revoked = sum(revoke_token(token, by=request.user) for token in tokens)
        self.message_user(request, f"Revoked: {revoked:,}.")
