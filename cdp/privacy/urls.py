from django.urls import path

from cdp.privacy import class_views, erasing_views, retention_views

urlpatterns = [
    path("workspaces/<int:workspace_id>/retention/", retention_views.show_retention, name="retention"),
    path("workspaces/<int:workspace_id>/retention/set/", retention_views.set_retention, name="set_retention"),
    path(
        "workspaces/<int:workspace_id>/retention/remove/",
        retention_views.remove_retention,
        name="remove_retention",
    ),
    path("responses/<int:response_id>/erase/", erasing_views.erase_response, name="erase_response"),
    path(
        "conversations/<int:conversation_id>/erase/",
        erasing_views.erase_conversation,
        name="erase_conversation",
    ),
    path("cases/<int:case_id>/erase/", erasing_views.erase_case, name="erase_case"),
    path("pupils/<int:pupil_id>/erase/", class_views.erase_pupil, name="erase_pupil"),
    path("classes/<int:class_id>/erase/", class_views.erase_class, name="erase_class"),
]
