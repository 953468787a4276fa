from django.urls import path

from cdp.pages import health, views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", health.healthz, name="healthz"),
    path("workspaces/<int:workspace_id>/", views.workspace_home, name="workspace"),
    path("workspaces/<int:workspace_id>/demo/", views.load_demo, name="load_demo"),
    path("items/<int:item_id>/", views.item_overview, name="item"),
    path("items/<int:item_id>/duplicate/", views.duplicate, name="duplicate_item"),
]
