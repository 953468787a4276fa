from django.urls import path

from cdp.pages import overview_views, views

urlpatterns = [
    path("", views.home, name="home"),
    path("workspaces/<int:workspace_id>/", views.workspace_home, name="workspace"),
    path("workspaces/<int:workspace_id>/dashboard/", overview_views.dashboard, name="dashboard"),
    path("workspaces/<int:workspace_id>/recheck/", overview_views.recheck_bank, name="recheck"),
    path("approvals/<int:approval_id>/", overview_views.report, name="report"),
    path("items/<int:item_id>/", views.item_overview, name="item"),
]
