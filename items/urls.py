from django.urls import path

from items import views

urlpatterns = [
    path("workspaces/<int:workspace_id>/items/new/", views.new_item, name="new_item"),
    path("workspaces/<int:workspace_id>/items/preview/", views.preview, name="preview_item"),
    path("items/<int:item_id>/edit/", views.edit_item, name="edit_item"),
    path("items/<int:item_id>/figure/", views.figure, name="figure"),
    path("items/<int:item_id>/archive/", views.archive_item, name="archive_item"),
    path("items/<int:item_id>/restore/", views.restore_item, name="restore_item"),
]
