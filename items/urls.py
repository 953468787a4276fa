from django.urls import path

from items import bulk_views, views

urlpatterns = [
    path("workspaces/<int:workspace_id>/items/new/", views.new_item, name="new_item"),
    path("workspaces/<int:workspace_id>/items/preview/", views.preview, name="preview_item"),
    path("workspaces/<int:workspace_id>/items/archive/", bulk_views.archive_items, name="archive_items"),
    path("workspaces/<int:workspace_id>/items/restore/", bulk_views.restore_items, name="restore_items"),
    path("workspaces/<int:workspace_id>/items/owner/", bulk_views.set_owner, name="set_owner"),
    path("workspaces/<int:workspace_id>/items/tag/", bulk_views.add_tags, name="add_tags"),
    path("workspaces/<int:workspace_id>/items/untag/", bulk_views.remove_tags, name="remove_tags"),
    path("items/<int:item_id>/edit/", views.edit_item, name="edit_item"),
    path("items/<int:item_id>/figure/", views.figure, name="figure"),
    path("items/<int:item_id>/archive/", views.archive_item, name="archive_item"),
    path("items/<int:item_id>/restore/", views.restore_item, name="restore_item"),
]
