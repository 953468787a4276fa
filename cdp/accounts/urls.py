from django.contrib.auth.views import LogoutView
from django.urls import path

from cdp.accounts import token_views, views, workspace_views

urlpatterns = [
    path("welcome/<str:token>/", views.first_admin, name="first_admin"),
    path("join/<str:token>/", views.join, name="join"),
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("password/", views.ChangePassword.as_view(), name="change_password"),
    path("password/reset/", views.AskForReset.as_view(), name="ask_for_reset"),
    path("password/reset/<uidb64>/<token>/", views.ResetPassword.as_view(), name="password_reset_confirm"),
    path("tokens/", token_views.token_list, name="api_tokens"),
    path("tokens/<int:token_id>/revoke/", token_views.revoke_token, name="revoke_token"),
    path("workspaces/new/", workspace_views.new_workspace, name="new_workspace"),
    path(
        "workspaces/<int:workspace_id>/settings/",
        workspace_views.workspace_settings,
        name="workspace_settings",
    ),
    path("workspaces/<int:workspace_id>/members/", workspace_views.member_list, name="members"),
    path(
        "workspaces/<int:workspace_id>/members/<int:membership_id>/",
        workspace_views.change_member,
        name="change_member",
    ),
    path(
        "workspaces/<int:workspace_id>/members/<int:membership_id>/remove/",
        workspace_views.remove_member,
        name="remove_member",
    ),
    path(
        "workspaces/<int:workspace_id>/invitations/<int:invitation_id>/revoke/",
        workspace_views.revoke_invitation,
        name="revoke_invitation",
    ),
]
