from django.urls import path

from cdp.operations import healthz
from cdp.pages import overview_views, views
from cdp.privacy import erasing_views, retention_views
from cdp.transfer import views as bundle_views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", healthz.healthz, name="healthz"),
    path("workspaces/<int:workspace_id>/", views.workspace_home, name="workspace"),
    path("workspaces/<int:workspace_id>/demo/", views.load_demo, name="load_demo"),
    path("workspaces/<int:workspace_id>/dashboard/", overview_views.dashboard, name="dashboard"),
    path("workspaces/<int:workspace_id>/recheck/", overview_views.recheck_bank, name="recheck"),
    path("workspaces/<int:workspace_id>/items/import/", bundle_views.import_item, name="import_item"),
    path("workspaces/<int:workspace_id>/retention/", retention_views.show_retention, name="retention"),
    path("workspaces/<int:workspace_id>/retention/set/", retention_views.set_retention, name="set_retention"),
    path(
        "workspaces/<int:workspace_id>/retention/remove/",
        retention_views.remove_retention,
        name="remove_retention",
    ),
    path("approvals/<int:approval_id>/", overview_views.report, name="report"),
    path("items/<int:item_id>/export/", bundle_views.export_item, name="export_item"),
    path("responses/<int:response_id>/erase/", erasing_views.erase_response, name="erase_response"),
    path(
        "conversations/<int:conversation_id>/erase/",
        erasing_views.erase_conversation,
        name="erase_conversation",
    ),
    path("cases/<int:case_id>/erase/", erasing_views.erase_case, name="erase_case"),
    path("items/<int:item_id>/", views.item_overview, name="item"),
    path("items/<int:item_id>/duplicate/", views.duplicate, name="duplicate_item"),
]
