from django.urls import path

from cdp.transfer import views

urlpatterns = [
    path("workspaces/<int:workspace_id>/demo/", views.load_demo, name="load_demo"),
    path("workspaces/<int:workspace_id>/items/import/", views.import_item, name="import_item"),
    path("items/<int:item_id>/export/", views.export_item, name="export_item"),
    path("items/<int:item_id>/export/sealed/", views.export_with_sealed, name="export_with_sealed"),
    path("items/<int:item_id>/duplicate/", views.duplicate, name="duplicate_item"),
]
