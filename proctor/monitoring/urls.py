from django.urls import path

from proctor.monitoring import views

urlpatterns = [
    path("items/<int:item_id>/live/", views.live_agreement, name="live_agreement"),
    path("items/<int:item_id>/live/draw/", views.draw_sample, name="draw_live_sample"),
    path("items/<int:item_id>/live/close/", views.close_sample, name="close_live_sample"),
    path("items/<int:item_id>/live/add/", views.add_live_responses, name="add_live_responses"),
    path("workspaces/<int:workspace_id>/settings/live/", views.sampling_settings, name="sampling_settings"),
]
