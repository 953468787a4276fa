from django.urls import path

from cdp.pages import bank_views, overview_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("workspaces/<int:workspace_id>/", bank_views.workspace_home, name="workspace"),
    path("workspaces/<int:workspace_id>/dashboard/", overview_views.dashboard, name="dashboard"),
    path("workspaces/<int:workspace_id>/recheck/", overview_views.recheck_bank, name="recheck"),
    path("approvals/<int:approval_id>/", overview_views.report, name="report"),
    path("items/<int:item_id>/", views.item_overview, name="item"),
    path("items/<int:item_id>/history/", views.item_history, name="item_history"),
    path("comments/<int:comment_id>/remove/", views.remove_comment, name="remove_comment"),
]
